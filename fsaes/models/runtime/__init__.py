"""What a student need not read: running models, caches, and tricks for speed and memory."""
