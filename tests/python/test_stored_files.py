"""What a release stored must open in every later one. No fixture is ever rewritten."""

import json
from pathlib import Path

import pytest

import riskbound

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
CERTIFICATES = [
    path
    for path in sorted(FIXTURES.glob("*.json"))
    if json.loads(path.read_text())["kind"] == "certificate"
]


@pytest.mark.parametrize("path", CERTIFICATES, ids=lambda path: path.name)
def test_a_certificate_opens_whole_and_verifies(path):
    certificate = riskbound.Certificate.load(path)
    assert certificate.to_dict() == json.loads(path.read_text())
    assert riskbound.verify(certificate)
    assert "For the reviewer" in riskbound.report(certificate)


@pytest.mark.parametrize("name", ["certify-1.json", "posterior-1.json"])
def test_a_certificate_still_matches_its_data(root, name):
    assert riskbound.verify(FIXTURES / name, root / "examples" / "digits_errors.csv")


def test_a_summary_takes_more_rows():
    rows = [[1, 0.5], [4, 2.25], [0, 0], [3, 3]]
    summary = riskbound.LossSummary.load(FIXTURES / "losses-1.summary")
    with pytest.raises(riskbound.InputError, match="overlap"):
        summary.add(rows[3:], first_row=8)
    fresh = riskbound.certify(rows, names=["a", "b"], range=(0, 4), baseline="a")
    assert riskbound.certify(summary.add(rows[3:])) == fresh


def test_a_plan_opens():
    path = FIXTURES / "plan-1.json"
    assert riskbound.Plan.load(path).n == json.loads(path.read_text())["n"]
