"""The shared jobs that several methods start from."""

from restyle.methods.declaration import SharedJob

WARM_START = SharedJob(
    "warm_start",
    "restyle.methods.shared.warm_start:warm_start_job",
    depends_on=("vocabulary", "network", "warm_start", "precision"),
    reads=("source",),
    needed=lambda settings: settings.warm_start.steps > 0,
    folder="warm-starts/{name}",
)


def _style_classifier(domain: str, sentences: str) -> SharedJob:
    return SharedJob(
        f"{domain}_classifier",
        "restyle.methods.shared.style_classifier:classifier_job",
        depends_on=("classifier", "precision"),
        reads=(sentences, "data"),
        needed=lambda settings: settings.shares_classifier(domain),
        command="classifier",
        rule="style_classifier",
        folder="classifiers/{name}",
    )


STYLE_CLASSIFIERS = {
    "target": _style_classifier("target", "subset"),
    "source": _style_classifier("source", "source"),
}
