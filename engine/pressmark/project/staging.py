"""Runs several actions against staged snapshots, and commits them as one transaction and one undo step."""

from pressmark.project.project import Change, Project
from pressmark.project.state.scheme_snapshots import Action, Deltas, Snapshots, apply_deltas, diff_snapshots
from pressmark.project.state.store import ProjectStore


class _StagedStore(ProjectStore):
    """A store for one thread, whose actions take effect only in its own `snapshots` until `commit_actions`."""

    def __init__(self, store: ProjectStore) -> None:
        vars(self).update(vars(store))
        self._store, self._base_snapshots = store, self.snapshots
        self._actions: list[tuple[Action, Snapshots]] = []  # with the resulting snapshots

    def run_action(self, name: str, action: Action, is_undoable: bool) -> None:
        self._stage_action(action, None)

    def allocate_scheme(self) -> int:
        scheme_key = self._store.allocate_scheme()
        self._replay_actions(self._store.snapshots)
        return scheme_key

    def commit_actions(self, name: str) -> Change | None:
        def build_deltas(snapshots: Snapshots) -> tuple[Deltas, Snapshots]:
            if snapshots is not self._base_snapshots:
                self._replay_actions(snapshots)
            return diff_snapshots(snapshots, self.snapshots), self.snapshots

        return self._store.commit_deltas(name, build_deltas)

    def _replay_actions(self, base_snapshots: Snapshots) -> None:
        actions, self._actions = self._actions, []
        self.snapshots = self._base_snapshots = base_snapshots
        for action, previous_result in actions:
            self._stage_action(action, previous_result)

    def _stage_action(self, action: Action, previous_result: Snapshots | None) -> None:
        # With `previous_result`, unchanged maps keep their identity, so the memoized plans of later actions stay valid.
        self.snapshots = apply_deltas(self.snapshots, action.build_deltas(self.snapshots), previous_result)
        self._actions.append((action, self.snapshots))


class StagedProject(Project):
    """A view of `project` whose actions, in any scheme, are saved only by `commit_actions`.

    Pass it to any action in place of the project. Actions return no Change. Dropping the object discards them.
    """

    def __init__(self, project: Project) -> None:
        self.store = self._staged_store = _StagedStore(project.store)
        self.scheme_key = project.scheme_key

    def commit_actions(self, name: str) -> Change | None:
        """Commit the staged actions to the project as the undo step `name`; return None if nothing changes.

        If the project has changed meanwhile, the transactions of the actions are first run again on its new snapshots.
        """
        return self._staged_store.commit_actions(name)
