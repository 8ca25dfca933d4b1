from restyle.experiment.run import Run
from restyle.planning.plans import Plan, Row
from restyle.reporting.figures import draw_rewards


def test_a_single_check_on_dev_is_marked_on_the_axis_of_the_whole_training(tmp_path):
    run = Run(method="m", target="t", fraction=1, seed=1)
    (tmp_path / run.name).mkdir()
    (tmp_path / run.name / "history.tsv").write_text(
        "phase\tstep\treward_style\tdev_s_acc\tdev_self_bleu\nto a\t25\t0.5\t\t\nto a\t1400\t0.9\t92\t5\n"
    )
    names = {"labels": {"m": "M"}, "data_labels": {"t": "T"}, "paper_sizes": {}, "notes": []}
    plan = Plan(title="", metrics=[], curves=[], rows=[Row(run=run)], **names)
    reward, accuracy, _ = draw_rewards(plan, [tmp_path / run.name]).axes
    [line] = accuracy.lines
    assert (line.get_xydata().tolist(), line.get_markevery()) == ([[1400, 92]], 1)
    assert accuracy.get_xlim() == reward.get_xlim()
