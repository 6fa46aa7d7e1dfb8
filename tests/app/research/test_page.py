import numpy as np

from prostate_cad.app.research.metrics import Estimate
from prostate_cad.app.research.page import Section, Table, write_report


def test_users_text_stays_text_and_an_estimate_gets_three_columns(tmp_path):
    rows = [("<b>x", Estimate(0.5, np.linspace(0, 1, 201))), ("=A1", None)]
    page = write_report(tmp_path, "T", [Section("S", "", [Table("t", ("case", "auc"), rows)])]).read_text()
    assert "&lt;b&gt;x" in page
    assert "0.500 (0.025 to 0.975)" in page
    lines = (tmp_path / "t.csv").read_text().splitlines()
    assert lines == ["case,auc,auc_low,auc_high", "<b>x,0.5,0.025,0.975", "'=A1,,,"]
