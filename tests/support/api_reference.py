"""Generates docs/api.md from the signatures and docstrings of the public modules.

python -m tests.support.api_reference
"""

import ast
from pathlib import Path

REPOSITORY_ROOT = Path(__file__).resolve().parents[2]
REFERENCE_PATH = REPOSITORY_ROOT / "docs" / "api.md"
INTRODUCTION = """# Python API reference

[Command line and Python](commands.md#python) and [The project file](project-file.md#from-python) have examples.
`help()` shows the whole docstring of each function, with its errors. Bad input raises `PressmarkError`; a path may be a
`str`. `python -m tests.support.api_reference` writes this page from the source.
"""
PROJECT_MODULES = (
    "importing schemes scheme_options learning browsing filing automatic explaining editing category_lists "
    "revising describing scanning auditing mending exporting"
)
# Section title -> (source file, the names to list; all public ones if empty).
SECTIONS = {
    "pressmark": [
        ("readers/loader", "read_documents"),
        ("readers/taxonomies/loader", "read_taxonomy"),
        ("label_matching/resolution", "match_labels"),
        ("training/trainer", "train"),
        ("training/experiment", "evaluate"),
        ("model/model", "Model.suggest Model.explain Model.score Model.decide Model.facing Model.quality"),
        ("model/model", "Model.cut_for_precision"),
    ],
    "pressmark.project": [
        ("project/project", "Project.__init__ Project.create Project.close Project.undo Project.redo Project.listen"),
        ("project/project", "Project.save_copy"),
    ],
    **{f"pressmark.project.{name}": [(f"project/{name}", "")] for name in PROJECT_MODULES.split()},
    "pressmark.audit": [
        ("audit/order", "review_order"),
        ("audit/mistakes", "find_mistakes find_all_mistakes"),
        ("audit/duplicates", "find_duplicates"),
        ("audit/groups", "find_groups"),
    ],
}
INTERNAL_TYPES = ("Transaction", "ProjectSnapshot", "StagedProject")


def iterate_definitions(parent, prefix=""):
    for node in parent.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and (node.name == "__init__" or node.name[0] != "_"):
            yield prefix + node.name, node
            if isinstance(node, ast.ClassDef):
                yield from iterate_definitions(node, f"{node.name}.")


def format_signature(name, node):
    """Return the signature of a function, property or dataclass; None for another class."""
    if isinstance(node, ast.ClassDef):
        fields = [ast.unparse(statement) for statement in node.body if isinstance(statement, ast.AnnAssign)]
        return f"{name}({', '.join(fields)})" if fields else None
    result = ast.unparse(node.returns)
    if any("property" in ast.unparse(decorator) for decorator in node.decorator_list):
        return f"{name}: {result}"
    parameters = ast.unparse(node.args).removeprefix("self").removeprefix("cls").removeprefix(", ")
    if node.name == "__init__":
        return f"{name.removesuffix('.__init__')}({parameters})"
    return f"{name}({parameters}) -> {result}"


def render_reference():
    lines = [INTRODUCTION]
    for title, sources in SECTIONS.items():
        lines.append(f"## {title}\n")
        for module, names in sources:
            tree = ast.parse((REPOSITORY_ROOT / "engine" / "pressmark" / f"{module}.py").read_bytes())
            definitions = dict(iterate_definitions(tree))
            if not names:
                lines.append(get_summary(tree) + "\n")
            for name in names.split() or definitions:
                signature = format_signature(name, definitions[name])
                if signature and not any(internal in signature for internal in INTERNAL_TYPES):
                    lines.append(f"- `{signature}`\n  {get_summary(definitions[name])}".rstrip())
        lines.append("")
    return "\n".join(lines)


def get_summary(node):
    return " ".join((ast.get_docstring(node) or "").partition("\n\n")[0].split())


if __name__ == "__main__":
    REFERENCE_PATH.write_text(render_reference(), "utf-8")
