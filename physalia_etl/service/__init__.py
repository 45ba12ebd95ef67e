"""Running Airflow and checking an installation."""

INFERENCE_POOL = "inference"
