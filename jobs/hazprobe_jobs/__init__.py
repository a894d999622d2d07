"""What the service and the worker share: schemas, readers, processes, reports and the store."""
