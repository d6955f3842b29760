from deploy.monitoring.files import generated


def test_the_generated_files_are_current():
    stale = [path.name for path, text in generated().items() if path.read_text() != text]
    assert not stale, "run `python -m deploy.monitoring`"
