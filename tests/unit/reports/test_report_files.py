import pytest

from spiders_project.errors import UserError
from spiders_project.reports import closing
from spiders_project.reports.report_files import ReportFiles
from spiders_project.storage.folder import CrawlFolder, new_record, read_record
from spiders_project.storage.tally import Tally

from ...reading_reports import audit_of_rows
from .rows import gone, page


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


def write(report, table_format=None, broken="/gone"):
    audit = audit_of_rows(report.parent.parent, [page("/", broken), gone(broken)])
    return [path.name for path in ReportFiles(report, audit.rows_path).write(audit, table_format)]


def test_a_report_replaces_its_own_files(out):
    names = write(out / "a.html", "csv")
    assert write(out / "a.html", broken="/lost") == ["a.html", "findings.csv"]
    assert write(out / "a.html", "csv", broken="/last") == names
    assert sorted(path.name for path in out.iterdir()) == sorted(names)
    assert "/last" in (out / "findings.csv").read_text()


def test_two_reports_in_one_folder_keep_their_own_findings(out):
    write(out / "a.html")
    for broken in ("/gone", "/lost"):  # at first the two files are the same
        assert write(out / "b.html", broken=broken) == ["b.html", "b.findings.csv"]
    assert "/lost" not in (out / "findings.csv").read_text()


def test_an_edited_file_is_kept_and_a_refusal_writes_nothing(out):
    for name in ("findings.csv", "a.findings.csv"):
        assert name in write(out / "a.html")
        with (out / name).open("a") as file:
            file.write("done,by Friday\n")
    before = {path: path.read_bytes() for path in out.iterdir()}
    with pytest.raises(UserError, match="edited since"):
        write(out / "a.html", "csv", broken="/lost")
    assert {path: path.read_bytes() for path in out.iterdir()} == before


def test_a_report_of_the_first_release_is_renewed_with_its_findings(out):
    write(out / "a.html")
    lines = (out / "a.html").read_text().splitlines(keepends=True)
    (out / "a.html").write_text("".join(line for line in lines if '"companions"' not in line))
    assert write(out / "a.html", broken="/lost") == ["a.html", "findings.csv"]


def test_another_crawls_folder_is_refused(out):
    CrawlFolder(out, new_record("site", {}, False), resume=False).close()
    with pytest.raises(UserError, match="another crawl"):
        write(out / "a.html")


def test_a_very_large_crawl_finishes_without_its_report(tmp_path):
    folder, tally = CrawlFolder(tmp_path, new_record("site", {}, False), resume=False), Tally()
    folder.add(page("/"))
    tally.counts["ok"] = closing.MOST_ROWS_REPORTED + 1
    folder.record["finished"] = True
    closing.complete(folder, tally.total)
    assert read_record(tmp_path)["finished"] and not (tmp_path / "report.html").exists()
