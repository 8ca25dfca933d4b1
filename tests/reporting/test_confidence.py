from restyle.experiment.run import Run
from restyle.planning.plans import Plan, Row
from restyle.reporting.figures import draw_confidence


def test_the_curve_is_the_mean_over_seeds_of_the_surest_outputs_success(tmp_path):
    runs = [Run(method="m", target="t", fraction=1, seed=seed) for seed in (1, 2, 3)]
    for run, confidences in zip(runs, (range(10), [0] * 9 + [1], None), strict=True):
        (tmp_path / run.name).mkdir()
        (tmp_path / run.name / "sentences.csv").write_text(
            "to,success\n" + "\n".join(f"any,{success}" for success in range(0, 100, 10))
        )
        if confidences:
            (tmp_path / run.name / "confidence.txt").write_text("\n".join(map(str, confidences)))
    names = {"labels": {"m": "M"}, "data_labels": {"t": "T"}, "paper_sizes": {}, "notes": []}
    plan = Plan(title="", metrics=[], curves=[], rows=[Row(run=run) for run in runs], **names)
    [line] = draw_confidence(plan, list(tmp_path.iterdir())).axes[0].lines
    points = dict(line.get_xydata())
    assert (line.get_label(), points[100], points[20], points[10]) == ("M, T 100%", 45, (85 + 45) / 2, 90)
