"""Images and scanned pages: rendering, embedded metadata and OCR."""
