import os
import sysconfig
from pathlib import Path

import pytest
import screen
from desktop import Desktop, do_main_job
from made_up_files import customers, exported, written


@pytest.mark.skipif(not screen.AVAILABLE, reason="needs Xvfb and xdotool")
def test_keys_alone_take_a_file_to_a_report_and_no_process_is_left(tmp_path):
    program = Path(sysconfig.get_path("scripts"), "foldwise")
    data = written(customers(), tmp_path / "customers.csv")
    environment = {"PATH": os.defpath, "QT_QPA_PLATFORM": "xcb"}
    with screen.virtual_screen() as shown:
        desktop = Desktop(shown, tmp_path / "user", [program], environment)
        report = do_main_job(desktop, data, tmp_path / "kept.foldwise")
    rows = exported(report, "predictions.csv").model.value_counts().to_dict()
    assert rows == dict.fromkeys(("baseline", "logistic", "bayes", "tree", "boosting"), 300)
