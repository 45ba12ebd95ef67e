"""Running Airflow and checking an installation."""
