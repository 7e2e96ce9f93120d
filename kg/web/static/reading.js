// A recipe as it was read from a text, and carrying the user's corrections over to a new reading.

/** A parsed recipe's words, as JSON that the API reads. */
export function textOf({ title, description, servings, lines, steps, notes, unread, doubts, sub_recipes: links, source }) {
  // A sub-recipe still counts for allergies, though its line may move.
  const subRecipes = links.map(({ target, name, times }) => ({ target, name, times }));
  return { title, description, servings, ...source, ingredients: lines, steps, notes, unread, doubts, sub_recipes: subRecipes };
}

/** The whole recipe, as `cookgraph ingest` reads it. */
export function asJson(recipe) {
  const whole = { ...textOf(recipe), sub_recipes: recipe.sub_recipes, corrections: recipe.corrections };
  return Object.fromEntries(Object.entries(whole).filter(([, value]) => value != null && value.length !== 0));
}

/** A key for each member of a list. Equal members are told apart by their order. */
function keysOf(list) {
  const seen = new Map();
  return list.map((member) => {
    const text = member.text ?? member.target ?? member;
    seen.set(text, (seen.get(text) ?? 0) + 1);
    return `${seen.get(text)} ${text}`;
  });
}

/** The `corrected` recipe, with the changes made that lead from the `old` reading of its text to the `latest`. */
export function merged(old, corrected, latest) {
  const field = (key) => {
    if (Array.isArray(latest[key])) return mergedList(old[key] ?? [], corrected[key] ?? [], latest[key]);
    return latest[key] === old[key] ? corrected[key] : latest[key];
  };
  return Object.fromEntries(Object.keys(latest).map((key) => [key, field(key)]));
}

function mergedList(old, corrected, latest) {
  const [oldKeys, latestKeys] = [keysOf(old), keysOf(latest)];
  const rows = keysOf(corrected).map((key, n) => [key, corrected[n]]);
  const kept = rows.filter(([key]) => !oldKeys.includes(key) || latestKeys.includes(key));
  let place = 0;
  latestKeys.forEach((key, n) => {
    const found = kept.findIndex(([each]) => each === key);
    if (found >= 0) place = found + 1;
    else if (!oldKeys.includes(key)) kept.splice(place++, 0, [key, latest[n]]);
    // The user has corrected this member. What they made of it stands where it stood.
    else if (place < kept.length && !latestKeys.includes(kept[place][0])) place += 1;
  });
  return kept.map(([, member]) => member);
}

/** Where each member of an old list stands in a new one: where it is found, or else where an edit has taken its place. */
function placesIn(old, latest) {
  const [oldKeys, latestKeys] = [keysOf(old), keysOf(latest)];
  let place = -1;
  return oldKeys.map((key) => {
    const isEdited = place + 1 < latest.length && !oldKeys.includes(latestKeys[place + 1]);
    if (!latestKeys.includes(key) && !isEdited) return null;
    return (place = latestKeys.includes(key) ? latestKeys.indexOf(key) : place + 1);
  });
}

/** The corrections of an `old` flow, for the lines and steps of the `latest`; and how many have lost their step. */
export function followed(old, latest) {
  const [lines, steps] = [placesIn(old.lines, latest.lines), placesIn(old.steps, latest.steps)];
  const corrections = old.corrections
    .map((each) => ({ ...each, step: steps[each.step], holds: each.holds?.map((n) => lines[n]).filter((n) => n !== null) }))
    .filter(({ step }) => step !== null);
  return { corrections, lost: old.corrections.length - corrections.length };
}
