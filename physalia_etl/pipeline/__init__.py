"""The stages, as plain functions that commands, Dags and the review page share."""
