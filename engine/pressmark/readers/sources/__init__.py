"""Files and archive members as byte streams, with size limits and the read report."""
