"""The component classifiers and their ensemble. `pressmark.method_catalog` explains how to add one."""
