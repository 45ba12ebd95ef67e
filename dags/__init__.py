"""The Airflow Dags."""
