"""A build from end to end: execute, stage, render, and only then replace the last good site."""

import contextlib
import shutil
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from vrmlib._signals import signals_as_interrupts
from vrmlib.publish import _pages, _provenance, _render, _results
from vrmlib.publish._book import Book
from vrmlib.publish._chapter import read_chapter
from vrmlib.publish._destination import PDF, SITE, Destination
from vrmlib.publish._execute import Executor, Run
from vrmlib.publish._results import PROVENANCE, RESULTS, write_json

Report = Callable[[str], None]


def build(
    book: Book,
    out: Path,
    *,
    chapters: Sequence[str],
    profile: str,
    seed: int,
    jobs: int,
    pdf: bool,
    report: Report,
) -> None:
    """Build the book under ``out``, executing those of ``chapters`` that have changed."""
    if pdf:
        _render.require_tex()
    destination = Destination(out)
    if destination.folder.is_relative_to(book.pages.resolve()):
        raise ValueError(f"{out} lies among the book's sources. Choose another folder with --out.")
    config = _render.read_config(book)
    sources = {name: read_chapter(book.notebook(name)) for name in _render.toc_order(book)}
    parameters = {"profile": profile, "seed": seed}
    main_files = [f"{SITE}/index.html", RESULTS, PROVENANCE]
    if pdf:
        main_files.append(PDF)

    with signals_as_interrupts(), destination.locked(report) as scratch:
        # Find the likeliest clashes before the long work. Installing checks every file.
        destination.check_free(main_files)
        report(f"Building the book in {book.root} (profile {profile}, seed {seed})")
        executor = Executor(destination.cache, scratch, parameters)
        wanted = _longest_first(book, chapters, profile)
        runs = _run_chapters(executor, sources, wanted, jobs, report)
        executed = {name: runs[name].notebook for name in sources if name in runs}
        not_run = {name: source for name, source in sources.items() if name not in runs}
        seconds = {name: runs[name].seconds if name in runs else None for name in sources}
        provenance = _provenance.collect(book.root, parameters, seconds)
        results = _results.collect_results(executed, list(not_run), provenance)

        report("Rendering the pages")
        staged = scratch / "source"
        _render.stage(book, config, executed, not_run, provenance, staged)
        finished = scratch / "finished"
        finished.mkdir()
        site = _render.render_html(staged, executor.environment).rename(finished / SITE)
        _write_downloads(sources | executed, config["repository"], provenance, site)
        _write_citations(book, config["repository"]["url"], provenance, site)
        for folder in (finished, site):
            write_json(folder / RESULTS, results)
            write_json(folder / PROVENANCE, provenance)
        if pdf:
            report("Typesetting the PDF")
            typeset = _render.render_pdf(staged, executor.environment, is_whole=not not_run)
            typeset.rename(finished / PDF)
        destination.install(finished)

    if not_run:
        report(f"Not run, and so shown without outputs: {', '.join(not_run)}")
    report(f"The website is at {destination.folder / SITE / 'index.html'}")
    if pdf:
        report(f"The PDF is at {destination.folder / PDF}")


def _longest_first(book: Book, chapters: Sequence[str], profile: str) -> list[str]:
    seconds: dict[str, float] = {}
    with contextlib.suppress(OSError, ValueError):
        seconds = _results.load_results(book.reference(profile)).get("seconds", {})
    return sorted(chapters, key=lambda chapter: -seconds.get(chapter, float("inf")))


def _run_chapters(
    executor: Executor,
    sources: Mapping[str, NotebookNode],
    wanted: Sequence[str],
    jobs: int,
    report: Report,
) -> dict[str, Run]:
    runs = {}
    for name, source in sources.items():
        if cached := executor.cached_run(name, source):
            runs[name] = cached
    stale = {name: sources[name] for name in wanted if name not in runs}
    if runs:
        report(f"Unchanged, and so skipped: {', '.join(runs)}")
    if stale:
        report(f"Executing, up to {jobs} at a time: {', '.join(stale)}")
    with contextlib.closing(executor.execute(stale, jobs)) as finished:
        for n_done, (name, run) in enumerate(finished, 1):
            runs[name] = run
            report(f"[{n_done}/{len(stale)}] {name} ran in {run.seconds:.0f} s")
    return runs


def _write_downloads(
    notebooks: Mapping[str, NotebookNode],
    repository: Mapping[str, str],
    provenance: Mapping[str, Any],
    site: Path,
) -> None:
    # These replace the staged pages that Sphinx offers, which lack the hidden cells.
    is_known = provenance["commit"] != _provenance.UNKNOWN
    revision = provenance["commit"] if is_known else repository["branch"]
    for name, notebook in notebooks.items():
        download = _pages.for_download(notebook, repository["url"], revision)
        nbformat.write(download, site / "_sources" / f"{name}.ipynb")


def _write_citations(book: Book, url: str, provenance: Mapping[str, Any], site: Path) -> None:
    (site / "citation.bib").write_text(_provenance.bibtex(provenance, url), encoding="utf-8")
    shutil.copyfile(book.root / "CITATION.cff", site / "CITATION.cff")
