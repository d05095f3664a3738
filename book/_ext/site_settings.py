"""Adjustments to Jupyter Book: buttons from the repository's address, and mends to its extensions."""

import re
from typing import Any

from myst_nb.core import render
from nbformat import NotebookNode
from numpy.typing import ArrayLike
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.typing import stringify_annotation
from sphinx_proof.domain import ProofDomain

_GUIDE = "book/reference/publishing.md"


def _add_buttons(app: Sphinx, config: Config) -> None:
    options = config.html_theme_options
    if options.get("repository_url"):
        options["use_repository_button"] = True
        options["launch_buttons"].update(
            binderhub_url="https://mybinder.org",
            notebook_interface="jupyterlab",
        )


def _build_the_guide(app: Sphinx, config: Config) -> None:
    """The contributor's guide is on the site, though not in the students' table of contents."""
    config.exclude_patterns = [p for p in config.exclude_patterns if p != _GUIDE]


def _drop_unused_scripts(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    """Thebe and the toggle buttons are always bundled. Thebe names a CDN even when it is unused."""
    scripts = context["script_files"]
    scripts[:] = [
        s
        for s in scripts
        if not re.search("(?i)thebe|toggle", f"{s.filename}{s.attributes.get('body')}")
    ]


def _keep_descriptions_whole(
    app: Sphinx, kind: str, name: str, thing: Any, options: Any, lines: list[str]
) -> None:
    """Napoleon takes whatever precedes an attribute's first colon for its type, so we put nothing there."""
    if lines and kind in ("attribute", "data", "property"):
        lines[0] = f": {lines[0]}"


def _name_array_like(
    app: Sphinx,
    kind: str,
    name: str,
    thing: Any,
    options: Any,
    signature: str | None,
    returns: str | None,
) -> tuple[str, str | None] | None:
    """Sphinx would spell out NumPy's ``ArrayLike`` as a union of private types, several lines long."""
    spelled_out = stringify_annotation(ArrayLike, "smart")
    if signature and spelled_out in signature:
        return signature.replace(spelled_out, "ArrayLike"), returns
    return None


def _allow_parallel_reading(app: Sphinx, *_: Any) -> None:
    """These extensions do not say that it is safe, but both act only after every page is read."""
    for name in ("sphinx_multitoc_numbering", "sphinx-mathjax-offline"):
        if name in app.extensions:
            app.extensions[name].parallel_read_safe = True


def join_streams(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Printed text arrives cut at random places, and MyST-NB would start a new line at each cut."""
    joined: list[NotebookNode] = []
    for output in outputs:
        if (
            output.output_type == "stream"
            and joined
            and joined[-1].get("name") == output.name
        ):
            joined[-1] = NotebookNode(output | {"text": joined[-1].text + output.text})
        else:
            joined.append(output)
    return joined


def setup(app: Sphinx) -> dict[str, bool]:
    render.coalesce_streams = join_streams
    # Parallel reading needs this method. The domain has no data: sphinx-proof merges its list itself.
    ProofDomain.merge_domaindata = lambda *_: None
    app.connect("env-before-read-docs", _allow_parallel_reading)
    app.connect("autodoc-process-docstring", _keep_descriptions_whole, priority=100)
    app.connect("autodoc-process-signature", _name_array_like)
    app.connect("config-inited", _add_buttons, priority=100)
    app.connect("config-inited", _build_the_guide, priority=950)
    app.connect("html-page-context", _drop_unused_scripts, priority=900)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
