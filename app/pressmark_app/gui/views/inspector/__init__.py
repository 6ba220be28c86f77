"""The inspector: the selected document, its suggestions and their explanations."""
