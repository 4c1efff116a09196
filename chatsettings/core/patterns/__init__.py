"""Regular expressions as Dart and JavaScript read them, run by an engine that can be stopped."""
