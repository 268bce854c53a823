"""Made-up hotels whose truth is known: the sample hotel, and the test of what we claim."""
