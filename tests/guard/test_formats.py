import json
import os
from pathlib import Path

import jsonschema
import pytest

from gitkb.guard.findings import finding_of
from gitkb.guard.formats import as_annotations, as_markdown, as_sarif
from gitkb.guard.model import Catch, CitedLesson

LESSON = CitedLesson("k0123456789ab", "100% of <b>keys</b> leaked, says @ada\n::error::x", "Dev", "a" * 40, None, None)
FINDINGS = [finding_of(Catch(LESSON, "a, b: c.py", 3)), finding_of(Catch(LESSON, "d.py", 1, "verify=False"))]


def test_an_annotation_stays_one_command():
    warning, error = as_annotations(FINDINGS).splitlines()
    assert warning.startswith("::warning file=a%2C b%3A c.py,line=3,") and "100%25" in warning
    assert error.startswith("::error file=d.py,line=1,")


def test_sarif_names_a_rule_and_a_uri_for_each_result():
    (run,) = json.loads(as_sarif(FINDINGS))["runs"]
    assert [result["ruleId"] for result in run["results"]] == [rule["id"] for rule in run["tool"]["driver"]["rules"]]
    place = run["results"][0]["locations"][0]["physicalLocation"]
    assert place == {"artifactLocation": {"uri": "a%2C%20b%3A%20c.py"}, "region": {"startLine": 3}}


@pytest.mark.skipif("SARIF_SCHEMA" not in os.environ, reason="set SARIF_SCHEMA to a file with the SARIF 2.1.0 schema")
@pytest.mark.parametrize("findings", [[], FINDINGS])
def test_sarif_is_valid_by_its_schema(findings):
    schema = json.loads(Path(os.environ["SARIF_SCHEMA"]).read_bytes())
    jsonschema.validate(json.loads(as_sarif(findings)), schema)


def test_a_comment_holds_no_markup_and_mentions_nobody():
    comment = as_markdown(FINDINGS)
    assert "`a, b: c.py:3`" in comment and "keys</b>" not in comment and "@ada" not in comment
    assert as_markdown([]) == ""
