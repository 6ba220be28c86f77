"""The category tree and the category picker."""
