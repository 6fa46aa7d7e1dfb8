"""The Orthanc worker, its job ledger and the Orthanc plugin."""
