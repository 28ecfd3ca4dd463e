"""Whole builds of the small book. They share one file, so that one worker builds it once."""

import contextlib
import json
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from xml.etree import ElementTree

import nbformat
import psutil
import pytest
from bs4 import BeautifulSoup
from filelock import FileLock
from pybtex.database import parse_file

from vrmlib import __version__
from vrmlib.publish import Executor, _render


def soup(book, name):
    return BeautifulSoup(book.page(name), "html.parser")


def downloaded(book, name):
    return nbformat.read(book.out / "html" / "_sources" / f"{name}.ipynb", as_version=4)


def test_figures_are_numbered_with_caption_and_alt_text(built):
    still, moving = soup(built, "index").select("figure")
    assert still["id"] == "fig-line"
    assert still.img["alt"] == 'A line: it "rises".'
    assert (built.out / "html" / still.img["src"]).is_file()
    assert still.figcaption.text.split()[:4] == ["Fig.", "1", "2", "points,"]
    assert still.figcaption.select(".math")
    assert 'show(line(1), "line", caption=' in soup(built, "index").text
    assert "Fig. 2" in moving.figcaption.text
    assert len(moving.select(".vrm-slider img")) == len(moving.select("img")) == 2


def test_every_figure_is_offered_as_svg(built):
    for figure in soup(built, "index").select("figure"):
        svg = ElementTree.parse(built.out / "html" / figure.select_one("a[download]")["href"])
        assert svg.findall(".//{*}path")
        assert not svg.findall(".//{*}image")
    frames = [(built.out / "html" / "_images" / f"slope.{n}.svg").read_bytes() for n in (0, 1)]
    assert frames[0] != frames[1]
    assert '"files"' not in json.dumps(downloaded(built, "index"))


def test_a_solution_cell_is_folded_on_the_site_and_plain_in_the_download(built):
    [box] = soup(built, "index").select(".admonition.dropdown.solution")
    assert box.select_one(".admonition-title").text == "Show the solution"
    assert "6 * 7" in box.select_one(".cell_input .highlight-ipython3").text
    assert box.select_one(".cell_input + .cell_output .stream").text.strip() == "The answer is 42"
    [cell] = [cell for cell in downloaded(built, "index").cells if "6 * 7" in cell.source]
    assert cell.metadata == {"tags": ["hide-cell"]}
    assert cell.outputs


def test_the_source_of_the_pdf_has_a_solution_cell(book, monkeypatch):
    def render_tex(source, environment, is_whole):
        return _render._run_jupyter_book("latex", source, environment) / "book.tex"

    monkeypatch.setattr(_render, "require_tex", lambda: None)
    monkeypatch.setattr(_render, "render_pdf", render_tex)
    assert book.build("--pdf") == 0
    tex = (book.out / "vrmlib-book.pdf").read_text(encoding="utf-8")
    assert re.search(r"(?s)\{Solution\}.*\{The answer is\}.*The answer is 42", tex)


def test_the_citation_names_the_version_and_the_repository(built):
    entries = parse_file(built.out / "html" / "citation.bib").entries
    assert entries["zhang2018vrm"].fields["eprint"] == "1811.04351"
    assert entries["vrmlib"].fields["note"] == f"Version {__version__}"
    assert entries["vrmlib"].fields["url"] == "https://github.com/owner/name"
    assert (built.out / "html" / "CITATION.cff").is_file()


def test_computed_prose_is_myst_and_outputs_keep_their_order(built):
    article = soup(built, "index").article
    passage = next(p for p in article.select("p") if p.text.startswith("Mean"))
    assert passage.select_one(".math").text == r"\(\bar x = 0.50\)"
    links = [a["href"].partition("#") for a in passage.select("a")]
    assert [links[0][0], links[1][2]] == ["references.html", "fig-line"]
    assert article.select_one("#table-risks").find_next(class_="stream").text.startswith("after")


def test_equations_and_statements_are_linked_across_pages(built):
    index = soup(built, "index")
    equation = index.select_one("#eq-c-1")
    assert equation.select_one(".eqno").text.startswith("(C.1)")
    assert r"\tag" not in equation.text
    assert "statement" in index.select_one("#theorem-4")["class"]
    assert index.select_one("#theorem-4 .admonition-title a")["href"] == "#theorem-4"
    links = [a["href"] for a in soup(built, "plain").select("article p a")]
    assert links == ["index.html#theorem-4", "index.html#eq-c-1", "index.html#fig-slope"]


def test_a_checked_statement_gets_its_mark_and_its_source(built):
    index = soup(built, "index")
    assert index.select_one("#theorem-4 a[href='#formal-theorem-4']").text == "Refuted in Coq"
    drop_down = index.select_one("#formal-theorem-4").text
    assert "Coq refutes theorem_4." in drop_down
    assert "Definition theorem_4 :=" in drop_down
    assert "theorem_6" not in drop_down


def test_docstrings_link_only_the_books_own_statements(built):
    items = soup(built, "api-mentions").select("article li")
    assert [[link.text for link in item.select("a")] for item in items] == [
        ["Lemma 7", "eq. 20", "eq. C.1"],
        ["Theorem 8", "R1", "R3-VC", "R5a", "R10", "R16"],
        [],
        [],
    ]
    assert items[0].select("a")[2]["href"] == "index.html#eq-c-1"
    assert items[1].select("a")[2]["href"] == "#r3-vc"


def test_the_site_needs_no_network(built):
    for tag in soup(built, "index").select("script[src], link[rel=stylesheet]"):
        address = (tag.get("src") or tag["href"]).partition("?")[0]
        assert (built.out / "html" / address).is_file()
    assert "tex-svg-full.js" in built.page("index")
    assert "thebe" not in " ".join(s["src"] for s in soup(built, "index").select("script[src]"))


def test_a_kernel_gets_the_parameters_one_thread_and_an_empty_folder(built):
    *_, parameters, cell = downloaded(built, "plain").cells
    assert parameters.source == 'seed = 7\nprofile = "quick"  # a remark\ndata_file = None'
    assert [output.text for output in cell.outputs] == ["given 7 quick\nthreads 1 files []\n"]


def test_a_backend_in_the_environment_loses_no_figure(built):
    assert "image/png" in downloaded(built, "index").cells[-1].outputs[0].data


def test_a_download_is_the_chapter_itself_without_traces_of_the_run(built):
    notebook = downloaded(built, "index")
    nbformat.validate(notebook)
    assert any(cell.source.startswith("say(") for cell in notebook.cells)
    assert "git+https://github.com/owner/name@main" in notebook.cells[1].source
    assert not re.search("papermill|iopub|injected", json.dumps(notebook))


def test_a_repository_brings_launch_buttons(built):
    page = built.page("plain")
    assert "mybinder.org/v2/gh/owner/name/main?urlpath=lab/tree/book/plain.ipynb" in page
    assert "colab.research.google.com/github/owner/name/blob/notebooks/plain.ipynb" in page


def test_no_launch_buttons_without_a_repository(book, no_sphinx):
    assert book.build() == 0
    assert "launch_buttons" not in book.page("_config")


def test_results_and_provenance_are_written(built):
    results = json.loads((built.out / "results.json").read_text())
    assert (results["format"], results["profile"], results["seed"]) == (1, "quick", 7)
    assert [quoted["value"] for quoted in results["chapters"]["index"].values()] == [2, 0.5, 0.25]
    provenance = json.loads((built.out / "provenance.json").read_text())
    assert provenance["seconds"]["plain"] > 0
    assert provenance["data"]["iris"][:16] in built.page("provenance")
    assert provenance["versions"]["numpy"] in built.page("provenance")


def test_a_build_writes_nothing_among_the_sources(built):
    sources = {"CITATION.cff", "_config.yml", "_toc.yml", "book"}
    assert {p.name for p in built.root.iterdir()} == sources | {"_build"}
    assert not built.read("plain").cells[-1].outputs
    assert not (built.out / ".vrmlib" / "scratch").exists()


@pytest.mark.skipif(not shutil.which("latexmk"), reason="needs TeX")
def test_the_pdf_has_tags_and_vector_figures(book):
    assert book.build("--pdf") == 0
    pdf = book.out / "vrmlib-book.pdf"
    # Only the figure of plt.show() is made of pixels: its colours, and their transparency.
    assert 1 <= pdf.read_bytes().count(b"/Subtype/Image") <= 2
    if shutil.which("pdftotext"):
        text = subprocess.check_output(["pdftotext", pdf, "-"], text=True)
        assert "(C.1)" in text
        assert "Fig. 2: Two. On the website" in text
        assert "bibliography" not in text.lower()


def test_every_fault_of_markup_fails_the_build_and_keeps_the_site(book, capsys):
    faults = {
        "[x](#theorem-99)": "theorem-99",
        "{cite:t}`nobody2000`": "nobody2000",
        "$$\nx \\tag{C.1}\n$$": "eq-c-1 is already defined",
        ":::{admonition} Again\n:name: theorem-4\nText.\n:::": "theorem-4 is already defined",
        "$$\n\\begin{align}x\\end{align}\n$$": "with 'aligned'",
    }
    book.write_plain(text="\n\n".join(["# Plain", "[not run](#fig-line)", *faults]))
    (book.out / ".vrmlib" / "runs" / "quick-7" / "index.json").unlink()
    before = book.published()
    assert book.build("plain") == 1
    message = capsys.readouterr().err
    assert [fault for fault in faults.values() if fault not in message] == []
    assert "\nbook/plain.ipynb: WARNING" in message
    assert "fig-line" not in message
    assert book.published() == before


def test_chapters_that_are_not_selected_may_lack_outputs(book, no_sphinx, capsys):
    book.write("index", "# New", "raise ValueError")
    assert book.build("pl") == 0
    assert "Not run, and so shown without outputs: index" in capsys.readouterr().out
    assert "did not run this chapter" in book.page("index")
    assert json.loads((book.out / "results.json").read_text())["not_run"] == ["index"]


def test_a_change_of_prose_alone_runs_nothing(book, no_sphinx, capsys):
    before = (book.out / "results.json").read_bytes()
    book.write_plain(text="# Reworded")
    assert book.build() == 0
    assert "skipped: index, plain" in capsys.readouterr().out
    assert "Reworded" in book.page("plain")
    assert "given 7 quick" in book.page("plain")
    assert (book.out / "results.json").read_bytes() == before


def test_hidden_cells_leave_only_their_outputs_and_shown_cells_stay_whole(book, no_sphinx):
    shown = 'x = 1  # one\nsay("Shown.")'
    book.write_plain('from vrmlib.notebook import say\nsay("Hidden.")', shown)
    notebook = book.read("plain")
    notebook.cells[2].metadata.tags = ["remove-input"]
    book.save("plain", notebook)
    assert book.build() == 0
    cells = nbformat.reads(book.page("plain"), as_version=4).cells[2:]
    assert [(cell.cell_type, cell.source) for cell in cells] == [
        ("markdown", "Hidden."),
        ("code", shown),
        ("markdown", "Shown."),
    ]


def test_result_keys_survive_a_new_cell_and_do_not_collide(book, no_sphinx):
    start = "from vrmlib.notebook import say"
    first, second = 'say("<<mean>>", mean=1)', 'say("<<mean>> <<n>>", mean=2, n=3)'
    book.write("index", "# Before", start, first, second, first)
    book.write_plain(start, 'say("<<mean>> <<new>>", mean=9, new=8)', first, second, first)
    assert book.build() == 0
    before, after = json.loads((book.out / "results.json").read_text())["chapters"].values()
    assert len(before) == 4
    assert all(after[key] == before[key] for key in before)


@pytest.fixture
def light_book(unbuilt, no_sphinx):
    """A built book whose chapters import nothing."""
    unbuilt.write("index", "# Index")
    assert unbuilt.build() == 0
    return unbuilt


def executed_chapters(book, capsys, *options):
    capsys.readouterr()
    assert book.build("--jobs", "1", *options) == 0
    return re.findall(r"(\S+) ran in", capsys.readouterr().out)


def test_a_change_of_code_runs_that_chapter(book, no_sphinx, capsys):
    book.write_plain("x = 1")
    assert executed_chapters(book, capsys) == ["plain"]


def test_other_parameters_run_every_chapter(light_book, capsys):
    assert executed_chapters(light_book, capsys, "--seed", "8") == ["index", "plain"]
    assert executed_chapters(light_book, capsys, "--profile", "full") == ["index", "plain"]


def test_a_new_package_runs_every_chapter_longest_first(light_book, capsys, monkeypatch):
    reference = json.loads((light_book.out / "results.json").read_text())
    reference["seconds"] = {"index": 1, "plain": 9}
    (light_book.root / "book" / "reference").mkdir()
    (light_book.root / "book" / "reference" / "quick.json").write_text(json.dumps(reference))
    package = light_book.root / "packages" / "new-1.dist-info"
    package.mkdir(parents=True)
    (package / "METADATA").write_text("Name: new\nVersion: 1\n")
    monkeypatch.syspath_prepend(package.parent)
    assert executed_chapters(light_book, capsys) == ["plain", "index"]


def test_an_installed_python3_kernel_is_not_used(book, no_sphinx, monkeypatch):
    kernel = book.root / "jupyter" / "kernels" / "python3"
    kernel.mkdir(parents=True)
    (kernel / "kernel.json").write_text(json.dumps({"argv": ["false"], "language": "python"}))
    monkeypatch.setenv("JUPYTER_PATH", str(book.root / "jupyter"))
    book.write_plain(f"import sys\nassert sys.executable == {sys.executable!r}")
    assert book.build() == 0


def test_printed_text_is_joined_however_the_kernel_cut_it(book, no_sphinx):
    book.write_plain("import time\nprint('a', flush=True)\ntime.sleep(0.3)\nprint('b')")
    assert book.build() == 0
    assert [output.text for output in downloaded(book, "plain").cells[-1].outputs] == ["a\nb\n"]


def start_worker(pid_file):
    """Return a cell that starts a process, and writes its id and the kernel's to the file."""
    return (
        "import os, subprocess, sys, time, warnings\n"
        "worker = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(600)'])\n"
        "with open('pids', 'w') as file: print(os.getpid(), worker.pid, file=file)\n"
        f"os.rename('pids', {str(pid_file)!r})"
    )


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def assert_processes_end(pids):
    deadline = time.monotonic() + 30
    while any(map(is_alive, pids)) and time.monotonic() < deadline:
        time.sleep(0.05)
    survivors = list(filter(is_alive, pids))
    for pid in survivors:
        with contextlib.suppress(psutil.NoSuchProcess):
            psutil.Process(pid).kill()
    assert survivors == []


def read_pids(pid_file):
    return [int(pid) for pid in pid_file.read_text().split()]


@pytest.mark.parametrize(
    ("code", "fault"),
    [
        ("1 / 0", "raised ZeroDivisionError: division by zero"),
        ("raise SystemExit(0)", "raised SystemExit"),
        ("os._exit(1)", "did not finish"),
        ("warnings.warn('No convergence')", "wrote to stderr"),
        ("[object()]", "shows a memory address"),
        ("print(object())", "shows a memory address"),
    ],
)
def test_a_failing_cell_is_named_and_leaves_the_site_and_no_process(book, capsys, code, fault):
    book.write_plain(start_worker(book.root / "pids"), code, "print('later')")
    before = book.published()
    assert book.build() == 1
    assert f"plain, cell 4 ({code}) {fault}" in capsys.readouterr().err
    assert book.published() == before
    assert_processes_end(read_pids(book.root / "pids"))


def test_a_skipped_cell_fails(book, capsys):
    book.write_plain("work()\nmore()")
    notebook = book.read("plain")
    notebook.cells[2].metadata.tags = ["skip-execution"]
    book.save("plain", notebook)
    assert book.build() == 1
    assert "plain, cell 3 (work()) did not run" in capsys.readouterr().err


def test_a_chapter_that_takes_too_long_is_stopped(book, capsys, monkeypatch):
    monkeypatch.setattr(Executor, "timeout_seconds", 5)
    book.write_plain(start_worker(book.root / "pids"), "time.sleep(600)")
    before = book.published()
    assert book.build() == 1
    assert "plain, cell 4 (time.sleep(600)) was stopped after 5 seconds" in capsys.readouterr().err
    assert book.published() == before
    assert_processes_end(read_pids(book.root / "pids"))


def test_a_failing_chapter_stops_the_others(book, capsys):
    pid_file = book.root / "pids"
    book.write("index", "# Slow", start_worker(pid_file), "time.sleep(600)")
    wait = f"import os, time\nwhile not os.path.exists({str(pid_file)!r}): time.sleep(0.05)"
    book.write_plain(wait, "1 / 0")
    assert book.build("--jobs", "2") == 1
    assert "plain, cell 4" in capsys.readouterr().err
    assert_processes_end(read_pids(pid_file))


@pytest.mark.parametrize(("n_failures", "status"), [(1, 0), (2, 1)])
def test_a_kernel_that_does_not_start_is_tried_twice(
    book, no_sphinx, capsys, monkeypatch, n_failures, status
):
    failures = book.root / "failures"
    failures.write_text("")
    (book.root / "launcher").mkdir()
    (book.root / "launcher" / "ipykernel_launcher.py").write_text(
        f"with open({str(failures)!r}, 'a') as file:\n"
        f"    if file.tell() < {n_failures}:\n"
        "        file.write('x')\n"
        "        raise SystemExit('Address already in use')\n"
        "from ipykernel.kernelapp import launch_new_instance\n"
        "launch_new_instance()"
    )
    monkeypatch.syspath_prepend(book.root / "launcher")
    book.write_plain("x = 1")
    assert book.build() == status
    if status:
        assert re.search(r"plain did not start: .*\nAddress already", capsys.readouterr().err)


def test_chapters_share_no_state_and_may_start_workers(book, no_sphinx):
    spoil = "import vrmlib\nprint('marked', hasattr(vrmlib, 'mark'))\nvrmlib.mark = 1"
    workers = "from joblib import Parallel, delayed\n"
    workers += "print(Parallel(2)(delayed(lambda x: -x)(x) for x in (1, 2)))"
    book.write("index", "# First", spoil)
    book.write_plain(spoil, workers)
    assert book.build("--jobs", "1") == 0
    assert ["marked False" in book.page(name) for name in ("index", "plain")] == [True, True]
    assert "[-1, -2]" in book.page("plain")


def send_signal(book, pid_file, number):
    """Signal a build once the file exists, check that its processes end, and return its result."""
    # A shell starts background jobs with some signals ignored, and children inherit that.
    start = (
        "import runpy, signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
        "signal.signal(signal.SIGHUP, signal.SIG_DFL); "
        "runpy.run_module('vrmlib', run_name='__main__')"
    )
    command = [sys.executable, "-c", start, *book.arguments("plain")]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as build:
        while not pid_file.exists():
            assert build.poll() is None
            time.sleep(0.05)
        children = [child.pid for child in psutil.Process(build.pid).children(recursive=True)]
        assert set(read_pids(pid_file)) <= set(children)
        build.send_signal(number)
        _, message = build.communicate()
    assert_processes_end(children)
    return build.returncode, message


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])
def test_a_signal_leaves_the_site_the_sources_and_no_process(book, name):
    book.write_plain(start_worker(book.root / "pids"), "time.sleep(600)")
    site, source = book.published(), book.read("plain")
    result = send_signal(book, book.root / "pids", getattr(signal, name))
    if name != "SIGKILL":
        assert result == (130, b"vrmlib build: interrupted\n")
    assert book.published() == site
    assert book.read("plain") == source


def test_a_signal_ends_the_rendering(book, no_sphinx):
    no_sphinx.write_text(start_worker(book.root / "pids") + "\ntime.sleep(600)")
    before = book.published()
    status, _ = send_signal(book, book.root / "pids", signal.SIGTERM)
    assert status == 130
    assert book.published() == before


def test_a_signal_waits_until_the_new_site_is_in_place(book, no_sphinx, monkeypatch):
    move = shutil.move

    def move_and_signal(source, target):
        move(source, target)
        signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr(shutil, "move", move_and_signal)
    book.write_plain(text="# Reworded")
    assert book.build() == 130
    assert "Reworded" in book.page("plain")
    assert not (book.out / "html" / "search.html").exists()


def test_a_foreign_file_found_after_rendering_installs_nothing(book, no_sphinx, capsys):
    (book.out / "html" / "_config.html").write_text("mine")
    before = book.published()
    assert book.build() == 2
    assert "_config.html was not written by vrmlib" in capsys.readouterr().err
    assert book.published() == before


def test_only_files_of_earlier_builds_are_removed(book, no_sphinx):
    mine = [book.out / "notes.txt", book.out / "html" / "CNAME", book.out / "html/_static/my.css"]
    for path in mine:
        path.write_text("mine")
    assert book.build() == 0
    assert not (book.out / "html" / "search.html").exists()
    assert [path.read_text() for path in mine] == ["mine"] * 3


def test_a_second_build_waits_for_the_first(book, no_sphinx, monkeypatch):
    lock = FileLock(book.out / ".vrmlib" / "lock", thread_local=False)
    holder = threading.Thread(target=lock.acquire)
    holder.start()
    holder.join()
    lines = []

    def release_when_waited_for(line, **options):
        lines.append(line)
        if len(lines) == 1:
            lock.release()

    monkeypatch.setattr("builtins.print", release_when_waited_for)
    assert book.build() == 0
    assert lines[0].startswith("Waiting for another build")
