from restyle.code import _read, fingerprint


def test_a_users_method_is_rerun_when_a_module_of_its_package_changes(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (package := tmp_path / "theirs").mkdir()
    for name, text in {"__init__": "", "method": "import json\nfrom .helper import x", "other": ""}.items():
        (package / f"{name}.py").write_text(text)

    def after(name, text):
        (package / name).write_text(text)
        _read.cache_clear()
        return fingerprint.__wrapped__("theirs.method")

    assert after("helper.py", "x = 1") == after("other.py", "y = 2") != after("helper.py", "x = 2")
