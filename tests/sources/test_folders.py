from tests.repositories import Repository
from tracegraph.loaders.files import Folder


def test_submodules_and_links_are_reported_and_odd_names_are_kept(repository, tmp_path):
    library = Repository(tmp_path / "library")
    library.commit("Start", {"lib.py": ""})
    repository.git("-c", "protocol.file.allow=always", "submodule", "add", str(library.path), "lib")
    (repository.path / "link.py").symlink_to(library.path / "lib.py")
    repository.commit("Start", {'ä "b"/[c] #d.py': ""})
    folder = Folder(repository.path)
    assert folder.names(lambda path: path.endswith(".py")) == ['ä "b"/[c] #d.py']
    assert folder.notes("Files") == [
        "Files skipped as lying in a submodule or another repository: 1 (lib)",
        "Files skipped as symbolic links: 1 (link.py)",
    ]


def test_a_bare_repository_says_why_it_has_no_files(repository, tmp_path):
    repository.commit("Start", {"a.py": ""})
    repository.git("clone", "--bare", ".", str(tmp_path / "bare.git"))
    folder = Folder(tmp_path / "bare.git")
    assert folder.names(lambda path: True) == []
    assert "bare repository" in folder.notes("Files")[0]
