"""The bridge to the Maui scheduler, which speaks its "Wiki" protocol: Maui decides, vmq enacts."""
