"""The parts of the API, put together: for a program, and for a server."""

import os
from dataclasses import replace
from pathlib import PurePath

from kg.api.annotations import Saved
from kg.api.browsing import Browsing
from kg.api.corrections import Corrections
from kg.api.feedback import Judging
from kg.api.foods import Linking
from kg.api.linked_data import LinkedData
from kg.api.models import Models
from kg.api.nutrition import Numbers
from kg.api.pictures import Pictures
from kg.api.planning import Planning
from kg.api.prn import Reasoning
from kg.api.recipes import Recipes
from kg.api.upkeep import Upkeep
from kg.core import Flow, SubRecipe
from kg.readers.fields import is_url
from kg.workspace.sub_recipes import SubRecipeFinder


class Api(
    Planning,
    Recipes,
    Pictures,
    LinkedData,
    Upkeep,
    Linking,
    Reasoning,
    Saved,
    Judging,
    Browsing,
    Models,
    Numbers,
    Corrections,
):
    """All of `CookGraph` but `web_app`, since the web layer is built on this."""


class ServedGraph(Api):
    """Takes the server's paths out of what is sent, since its folders are not its visitors' business."""

    def without_paths(self, flow: Flow) -> Flow:
        """Return a flow with no file or local photo. An adaptation's links, which are whole paths, go by titles."""

        def shown(link: SubRecipe) -> SubRecipe:
            if not os.path.isabs(link.target):  # noqa: PTH117 - it may be any text
                return link
            if (found := SubRecipeFinder(self._workspace).find(flow, link)) and found.recipe.title:
                return replace(link, target=found.recipe.title, name=found.recipe.title)
            # It stays a path, so that it cannot lead to some other recipe of that name.
            return replace(link, target=f"./{PurePath(link.target).name}")

        image, photos = flow.recipe.image, tuple(each for each in flow.recipe.step_images if is_url(each[1]))
        recipe = replace(flow.recipe, file=None, image=image if is_url(image) else None, step_images=photos)
        return replace(flow, recipe=replace(recipe, sub_recipes=tuple(map(shown, recipe.sub_recipes))))

    def without_location(self, message: str) -> str:
        """Return an error's message with `STORE` for the store's folder or URL."""
        return message.replace(str(self._opened.folder), "STORE").replace(self._opened.location, "STORE")
