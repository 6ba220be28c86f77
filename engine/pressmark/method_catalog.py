"""The registry of components and meta-models, with their user-facing titles and summaries.

To add a component, put its class in a module of `pressmark.components` and add an entry to COMPONENTS.
Classes are named by strings, so that importing this module does not import NumPy or numba.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class MethodDescription:
    title: str
    summary: str


@dataclass(frozen=True)
class ComponentSpec(MethodDescription):
    class_path: str  # "module:Class", relative to `pressmark.components`
    enabled_by: str = ""  # for an opt-in component, the boolean field of Settings that enables it
    prior_weights_file: str = ""  # replaces the default prior weights of any ensemble with this component


COMPONENTS = {
    "svm": ComponentSpec(
        "SVM", "Finds the words that best separate a category's documents from all others.", "svm:Svm"
    ),
    "knn": ComponentSpec("Neighbours", "Looks at how the most similar sorted documents were filed.", "knn:Knn"),
    "rocchio": ComponentSpec(
        "Rocchio", "Compares the document with the average document of the category.", "rocchio:Rocchio"
    ),
    "wh": ComponentSpec(
        "Widrow-Hoff",
        "Goes through the examples once, correcting word weights after each mistake.",
        "widrow_hoff:WidrowHoff",
    ),
    "gisr": ComponentSpec(
        "GIS-R", "Compares the document with the average of each cluster within the category.", "gis:GisRocchio"
    ),
    "gisw": ComponentSpec(
        "GIS-W",
        "Compares the document with each cluster within the category, by corrected weights.",
        "gis:GisWidrowHoff",
    ),
    "nb": ComponentSpec(
        "Naive Bayes", "Asks which category would most likely have used these words.", "naive_bayes:NaiveBayes"
    ),
    "hnb": ComponentSpec(
        "Hierarchical Naive Bayes",
        "Chooses level by level, from the top of the taxonomy down.",
        "naive_bayes:HierarchicalNaiveBayes",
    ),
    "terms": ComponentSpec(
        "Category name",
        "Finds the category's own name and synonyms in the text; needs no examples.",
        "name_match:NameMatch",
    ),
    "meaning": ComponentSpec(
        "Meaning",
        "Compares what texts mean, even where they share no words.",
        "embedding:EmbeddingClassifier",
        enabled_by="meaning",
        prior_weights_file="default_weights_with_meaning.json",
    ),
}

# Component id -> the setting that enables it.
OPT_IN_SETTINGS = {name: spec.enabled_by for name, spec in COMPONENTS.items() if spec.enabled_by}

META_MODELS = {
    "blend": MethodDescription("Blend", "Weighs all the evidence by what proved reliable for categories of this size."),
    "lc1": MethodDescription("Equal weights (LC1)", "Averages the components."),
    "lc2": MethodDescription("Weights by quality (LC2)", "Weighs each component by how well it did in the category."),
    "lc3": MethodDescription("Weights by rank (LC3)", "Gives the most confident component the most weight."),
    "vote": MethodDescription("Majority vote", "Counts the components that say yes."),
    "borg": MethodDescription("BORG", "Averages the components' standardized scores."),
    "mudof": MethodDescription("MUDOF", "Uses the one component that is predicted to suit the category best."),
    "mudof2": MethodDescription("MUDOF2", "Weighs each component by how well it is predicted to suit the category."),
    "hand": MethodDescription("Your own weights", "Weighs the components as you set them, alike for all categories."),
}

METHODS: dict[str, MethodDescription] = META_MODELS | COMPONENTS

# Contributions to the blend's score that belong to no component.
CONTEXT_CONTRIBUTIONS = {
    "base": MethodDescription("Starting point", "The odds for a category of this size before any evidence."),
    "caution": MethodDescription(
        "Caution", "Holds back near-certainty that the sorted documents are too few to support."
    ),
    "context": MethodDescription(
        "Other suggestions", "Rival categories count against it; those that go with it count for it."
    ),
    "hierarchy": MethodDescription(
        "Related categories", "Evidence for its parent, its siblings and the categories below it."
    ),
}

IDEAL = {
    "ideal": MethodDescription("IDEAL", "The best component for each category, chosen with hindsight: MUDOF's bound.")
}

DESCRIPTIONS = METHODS | CONTEXT_CONTRIBUTIONS | IDEAL
