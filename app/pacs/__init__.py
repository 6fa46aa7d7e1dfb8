"""The worker that analyses each new study in Orthanc, its ledger, and Orthanc's plugin."""
