"""A host's PCI functions, in memory."""

from vmq_workers.ports import PciFunction

GPU, AUDIO = "10de:2330", "10de:22ba"


def pci_function(address, model=GPU, **fields):
    """By default it is ready to be passed through, in a group with the rest of its bus."""
    ready = {"driver": "vfio-pci", "iommu_group": address[5:7], "has_reset": True}
    defaults = ready | {"is_bridge": False, "is_behind_bridge": True}
    return PciFunction(address=address, model=model, **defaults | fields)


class FakePciBus:
    def __init__(self):
        self.present = []

    def add_gpus(self, count):
        """Each is a card with an audio function: 0000:01:00.0 and .1, 0000:02:00.0 and so on."""
        for bus in range(1, count + 1):
            self.present.append(pci_function(f"0000:{bus:02x}:00.0"))
            self.present.append(pci_function(f"0000:{bus:02x}:00.1", AUDIO, has_reset=False))

    def functions(self):
        return self.present
