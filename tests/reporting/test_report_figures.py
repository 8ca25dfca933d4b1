"""The report's own figures, and what their captions say."""

import pytest
from helpers import ROOT
from reporting.handmade import HISTORY, HISTORY_COLUMNS, PLAN, RECORD

from restyle.reporting.figures import PlotStyles
from restyle.reporting.report_figures import Training, draw_training
from restyle.storage.files import write_record, write_rows


def test_a_system_looks_the_same_whatever_else_a_figure_shows():
    systems = [("controlgen", ""), ("dast", ""), ("dast", "exact"), ("dast", "short"), ("published:bart", "")]
    forwards, backwards = PlotStyles(PLAN), PlotStyles(PLAN)
    plot_styles = [forwards(*system) for system in systems]
    assert plot_styles == [backwards(*system) for system in reversed(systems)][::-1]
    assert len({plot_style.colour for plot_style in plot_styles}) == len(systems)
    assert forwards("published:dast").colour == plot_styles[1].colour


def drawn(folder, rows, selection):
    """What is said of a training, and the points of each named line of its dev scores."""
    write_rows(folder / "history.tsv", HISTORY_COLUMNS, rows)
    write_record(folder / "run.json", "run", RECORD | {"run": {}, "selection": selection})
    training = Training.read(folder)
    loss, dev = draw_training(training, "DAST").axes
    lines = {line.get_label(): line.get_xydata().tolist() for line in dev.lines if len(line.get_xdata())}
    return training.in_words(), lines, {each.get_text(): each.xy[0] for each in loss.texts}


def test_a_curve_marks_the_checkpoint_the_threshold_and_the_phases(tmp_path):
    said, lines, phases = drawn(tmp_path, HISTORY, RECORD["selection"])
    assert said == (
        "Phases: reconstruction, style. "
        "Step 275, in the phase “style”, was scored, with a dev S-acc of 71.0 and a self-BLEU of 60.0. "
        "Training went on to step 350, and ended at 88.0 and 40.0. The run reaches its threshold of 70."
    )
    assert lines["Scored"] == [[275, 71], [275, 60]]
    assert lines["Dev S-acc"] == [[275, 71], [350, 88]]
    assert lines["Threshold"] == [[0, 70], [1, 70]]
    assert phases == {"reconstruction": 0, "style": 200}


def test_the_search_for_a_weight_is_not_drawn_as_steps(tmp_path):
    rows = [("guide", 25, 0.5, "", "", ""), ("weight", 1, "", 50, 70, 0.7), ("weight", 2, "", 60, 60, 1.4)]
    chosen = {"reached_threshold": False, "step": 2, "dev_s_acc": 60, "dev_self_bleu": 60, "weight": 1.4}
    said, lines, phases = drawn(tmp_path, rows, chosen)
    assert (lines["Dev S-acc"], lines["Scored"][0]) == ([[0.7, 50], [1.4, 60]], [1.4, 60])
    assert phases == {"guide": 0}
    assert "1.4 was scored" in said
    assert said.endswith("The run misses its threshold of 70.")


def test_the_training_of_every_committed_run_can_be_told():
    for path in ROOT.glob("results/reference/*/runs/*/history.tsv"):
        training = Training.read(path.parent)
        for phase, chosen in training.scored.items():
            rows = training.history.query("phase == @phase and step == @chosen['step']")
            for column in training.labels():
                assert rows[column].item() == pytest.approx(chosen[column], abs=1e-3), (path, phase)
        assert training.scored, path


def test_a_phase_too_short_for_its_name_is_named_in_the_caption(tmp_path):
    said, _, phases = drawn(tmp_path, [("source style", 10, 9, "", "", ""), *HISTORY], RECORD["selection"])
    assert phases == {"reconstruction": 10, "style": 210}
    assert said.startswith("Phases: source style, reconstruction, style. Step 285,")
