import json

from tests.benchmarks.papers import THESIS

BASE_ARGUMENTS = ("evaluate", "sorted.xml", "--taxonomy", "taxonomy.csv", "--components", "svm,knn")


def test_json_has_every_method_category_and_coefficient(working_directory, run_cli):
    evaluation = json.loads(run_cli(*BASE_ARGUMENTS, "--test", "test.xml", "--json").stdout)
    assert list(evaluation["methods"]) == [
        "blend",
        "lc1",
        "lc2",
        "lc3",
        "vote",
        "borg",
        "mudof",
        "mudof2",
        "svm",
        "knn",
        "ideal",
    ]
    assert evaluation["documents"] == 30
    assert evaluation["methods"]["blend"]["micro_bep"] > 0.9
    assert set(evaluation["categories"]["c0"]["methods"]["svm"]) == {"precision", "recall", "f1", "bep"}
    assert "AvgTopInfoGain" in evaluation["mudof"]["coefficients"]["knn"]


def test_cross_validates_without_test_set(working_directory, run_cli):
    output = run_cli(*BASE_ARGUMENTS).stdout
    assert "Measured on 90 sorted documents" in output
    assert all(word in output for word in ("micro_bep", "ndcg_at_5", "mudof2", "AvgDocLen", "MUDOF picked"))


def test_unlabelled_records_count_only_on_request(working_directory, run_cli):
    tests = ("--test", "test.xml", "--test", "unsorted.xml", "--json")
    without_unlabelled, with_unlabelled = (
        json.loads(run_cli(*BASE_ARGUMENTS, *tests, *extra_arguments).stdout)
        for extra_arguments in ([], ["--keep-unlabelled"])
    )
    assert (without_unlabelled["documents"], with_unlabelled["documents"]) == (30, 42)
    assert (
        with_unlabelled["methods"]["blend"]["micro_precision"]
        < 0.8
        < without_unlabelled["methods"]["blend"]["micro_precision"]
    )


def test_test_file_is_excluded_from_training(working_directory, run_cli):
    expected, actual = (
        run_cli(*BASE_ARGUMENTS, *extra_arguments, "--test", "test.xml", "--json").stdout
        for extra_arguments in ([], ["test.xml"])
    )
    assert expected == actual


def test_reuters_metrics_reach_thesis_baseline(shared_directory, run_cli):
    directory = shared_directory / "corpora" / "reuters"
    arguments = [
        "evaluate",
        directory / "train.sgm.gz",
        "--test",
        directory / "test.sgm.gz",
        "--taxonomy",
        directory / "taxonomy.csv",
    ]
    result = run_cli(
        *arguments, "--keep-unlabelled", "--components", "rocchio,wh,knn,svm,gisr,gisw", "--tuning", 3603, "--json"
    )
    metrics = json.loads(result.stdout)["methods"]
    for name, (micro, macro, _) in THESIS.items():
        assert metrics[name]["micro_bep"] >= micro, name
        assert metrics[name]["macro_bep"] >= macro - 0.01, name
