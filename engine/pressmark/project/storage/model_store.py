"""Stores the project's model with its scores, and loads them lazily."""

import threading
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from pressmark.errors import PressmarkError
from pressmark.numeric.array_types import IntArray
from pressmark.progress import Progress
from pressmark.project.storage import array_store, codecs
from pressmark.project.storage.category_store import CategoryStore
from pressmark.project.storage.database import CorruptProjectError, Database, set_metadata
from pressmark.project.storage.embedding_cache import SqliteEmbeddingCache
from pressmark.project.storage.scheme_names import qualify_name
from pressmark.project.types.model_metadata import ModelAnnotations, ModelBundles, ModelSummary
from pressmark.project.types.suggestion_table import EMPTY_SUGGESTION_TABLE, SUGGESTIONS_PER_DOCUMENT, SuggestionTable
from pressmark.settings import Choice

if TYPE_CHECKING:
    from pressmark.model.model import Model
    from pressmark.numeric.score_table import ScoreTable

UNREADABLE_MODEL_MESSAGE = "The saved model cannot be read. Training again replaces it."

METADATA_NAME = "model"
SUGGESTION_CACHE_SIZE = 4


class StoredModel:
    """A saved model. Its suggestions for one Choice are saved too, so that opening a project need not load it."""

    def __init__(
        self,
        database: Database,
        category_store: CategoryStore,
        summary: ModelSummary,
        annotations: ModelAnnotations,
        bundles: ModelBundles,
    ) -> None:
        self.summary = summary
        self.annotations = annotations
        self.bundles = bundles
        self.is_corrupt = False
        self._database, self._category_store = database, category_store
        self._load_lock = threading.Lock()
        self._loaded: dict[str, Any] = {}  # deserialized objects by bundle name
        self._suggestion_cache: list[tuple[Choice, SuggestionTable]] = []
        self._stored_choice: Choice | None = None

    @staticmethod
    def load_active(database: Database, category_store: CategoryStore) -> StoredModel | None:
        """Return the active model, or None if there is none or it is corrupt; training replaces a corrupt one."""
        try:
            if not (metadata := database.get_metadata(qualify_name(METADATA_NAME, category_store.scheme_key))):
                return None
            bundles = codecs.BUNDLE_FIELDS.decode(metadata["bundles"])
            annotations = codecs.decode_annotations(array_store.load_bundle(database, bundles.annotations))
            suggestion_arrays: dict[str, Any] = array_store.load_bundle(database, bundles.suggestions or "")
        except CorruptProjectError:
            return None
        summary = codecs.SUMMARY_FIELDS.decode(metadata["summary"])
        choice = codecs.CHOICE_FIELDS.decode(metadata["choice"])
        suggestion_table = codecs.SUGGESTION_FIELDS.decode(suggestion_arrays | {"notice": metadata["notice"]})
        stored_model = StoredModel(database, category_store, summary, annotations, bundles)
        stored_model._stored_choice = choice
        stored_model._suggestion_cache = [(choice, suggestion_table)]
        return stored_model

    @staticmethod
    def save_new(
        database: Database,
        category_store: CategoryStore,
        summary: ModelSummary,
        model: Model | StoredModel,
        scores: ScoreTable,
        annotations: ModelAnnotations,
        progress: Progress,
    ) -> StoredModel:
        """Save `scores` with a new `model`, or with the bundle of a stored one. Call `mark_active` to commit them."""
        from pressmark.model.serialization import serialize

        if isinstance(model, StoredModel):
            model_bundle, model = model.bundles.model, model.model
        else:
            model_bundle = array_store.save_bundle(database, serialize(model), progress.make_subrange(0, 0.6))
        bundles = ModelBundles(
            model=model_bundle,
            scores=array_store.save_bundle(database, serialize(scores), progress.make_subrange(0.6, 1)),
            annotations=array_store.save_bundle(database, codecs.encode_annotations(annotations)),
        )
        stored_model = StoredModel(database, category_store, summary, annotations, bundles)
        stored_model._loaded = {bundles.model: stored_model._prepare_model(model), bundles.scores: scores}
        return stored_model

    def mark_active(self, choice: Choice) -> None:
        """Make this the model that the project opens with, and save its suggestions for `choice`."""
        choice = self.restrict_choice(choice)
        if choice == self._stored_choice:
            return
        suggestion_table = self.get_suggestion_table(choice)
        if self.is_corrupt:
            return
        arrays = codecs.SUGGESTION_FIELDS.encode(suggestion_table)
        notice = arrays.pop("notice")
        bundles = replace(self.bundles, suggestions=array_store.save_bundle(self._database, arrays))
        metadata = {
            "summary": codecs.SUMMARY_FIELDS.encode(self.summary),
            "bundles": codecs.BUNDLE_FIELDS.encode(bundles),
            "choice": codecs.CHOICE_FIELDS.encode(choice),
            "notice": notice,
        }
        with self._database.begin_transaction() as connection:
            set_metadata(connection, qualify_name(METADATA_NAME, self._category_store.scheme_key), metadata)
        self.bundles, self._stored_choice = bundles, choice

    def erase_removed_titles(self, document_keys: IntArray) -> bool:
        """Save the model without the titles of examples that are not in `document_keys`; return whether it had any.

        Call `mark_active` to commit this.
        """
        example_keys = self.annotations.example_keys
        is_removed = (example_keys != 0) & ~np.isin(example_keys, document_keys)
        if not is_removed.any() or not self.try_load(include_scores=False):
            return False
        from pressmark.model.serialization import serialize

        titles = zip(self.model.example_titles, is_removed.tolist(), strict=True)
        model = replace(self.model, example_titles=tuple("" if is_erased else title for title, is_erased in titles))
        annotations = replace(self.annotations, example_keys=np.where(is_removed, 0, example_keys))
        bundles = replace(
            self.bundles,
            model=array_store.save_bundle(self._database, serialize(model)),
            annotations=array_store.save_bundle(self._database, codecs.encode_annotations(annotations)),
        )
        self._loaded[bundles.model] = model
        self.bundles, self.annotations, self._stored_choice = bundles, annotations, None
        return True

    @property
    def model(self) -> Model:
        from pressmark.model.model import Model

        model: Model = self._load_bundle(self.bundles.model, Model, self._prepare_model)
        return model

    @property
    def scores(self) -> ScoreTable:
        from pressmark.numeric.score_table import ScoreTable

        scores: ScoreTable = self._load_bundle(self.bundles.scores, ScoreTable)
        return scores

    def try_load(self, *, include_scores: bool = True) -> bool:
        """Load the model and, if `include_scores`, its scores, which take longer; return False if either is corrupt."""
        try:
            return self.model is not None and (not include_scores or self.scores is not None)
        except PressmarkError:
            return False

    def restrict_choice(self, choice: Choice) -> Choice:
        """Return `choice` restricted to the methods and components that this model was trained with."""
        return self.summary.restrict_choice(choice)

    def get_suggestion_table(self, choice: Choice) -> SuggestionTable:
        """Return the cached or newly decided suggestions for `choice`; an empty table if the model is corrupt."""
        choice = self.restrict_choice(choice)
        for cached_choice, suggestion_table in self._suggestion_cache:
            if cached_choice == choice:
                return suggestion_table
        try:
            suggestion_table = SuggestionTable.from_suggestions(
                self.model.decide(self.scores, choice, SUGGESTIONS_PER_DOCUMENT),
                self.annotations.content_hashes,
                self._category_store.keys_by_id,
            )
        except PressmarkError:
            return EMPTY_SUGGESTION_TABLE
        self._suggestion_cache = [(choice, suggestion_table), *self._suggestion_cache][:SUGGESTION_CACHE_SIZE]
        return suggestion_table

    def _prepare_model(self, model: Model) -> Model:
        model = model.with_store(SqliteEmbeddingCache(self._database))
        return model.with_importance_weights(self.annotations.importance_weights)

    def _load_bundle(self, name: str, expected_type: Any, prepare: Callable[[Any], Any] = lambda value: value) -> Any:
        from pressmark.model.serialization import deserialize

        if name in self._loaded:  # do not wait while another bundle is loading
            return self._loaded[name]
        with self._load_lock:
            if name not in self._loaded:
                if self.is_corrupt:
                    raise PressmarkError(UNREADABLE_MODEL_MESSAGE)
                try:
                    arrays = array_store.load_bundle(self._database, name)
                    self._loaded[name] = prepare(deserialize(arrays, expected_type))
                except PressmarkError as error:
                    self.is_corrupt = True
                    raise PressmarkError(UNREADABLE_MODEL_MESSAGE) from error
            return self._loaded[name]
