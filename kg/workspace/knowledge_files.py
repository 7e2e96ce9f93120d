from kg.workspace.reader import load_knowledge as load_knowledge
