import pytest

SORT_ARGUMENTS = ("sort", ".", "--taxonomy", "taxonomy.csv", "--output")


def test_sort_with_output_in_input_directory_is_repeatable(working_directory, run_cli):
    assert run_cli(*SORT_ARGUMENTS, "out.csv").exit_code == 0
    first_output = (working_directory / "out.csv").read_bytes()
    second_result = run_cli(*SORT_ARGUMENTS, "out.csv")
    assert (second_result.exit_code, (working_directory / "out.csv").read_bytes()) == (0, first_output)
    assert "suggestions that Pressmark wrote" in second_result.stderr


@pytest.mark.parametrize(
    "content",
    ["id,category\n1-0,c1\n", "title,text\nPort,Ships\n", "id,label,parent\n1,A,\n", "1,2\n3,4\n"],
    ids=["labels", "documents", "another taxonomy", "unreadable"],
)
def test_input_file_is_never_overwritten(content, working_directory, run_cli, tmp_path_factory):
    (working_directory / "mine.csv").write_text(content)
    project = tmp_path_factory.mktemp("apart") / "a.pressmark"
    assert run_cli("import", project, ".").exit_code == 0
    for result in (run_cli(*SORT_ARGUMENTS, "mine.csv"), run_cli("export", project, "--output", "mine.csv")):
        assert (result.exit_code, (working_directory / "mine.csv").read_text()) == (1, content)
        assert "a file that was read" in result.stderr
