"""The addresses at which a phone may reach this computer. They are listed, never probed."""

from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import NamedTuple

from PySide6.QtNetwork import QAbstractSocket, QNetworkInterface

from pipeline.errors import InputError

Flag = QNetworkInterface.InterfaceFlag
Kind = QNetworkInterface.InterfaceType
# Bridges of containers and virtual machines pass for Ethernet, but no phone is on them.
VIRTUAL = ("docker", "br-", "veth", "virbr", "vmnet", "vmware", "vbox", "virtualbox", "bridge")


class Address(NamedTuple):
    host: str
    network: str  # the interface, as the system names it


def home_addresses() -> list[Address]:
    """Private IPv4 addresses alone, since the link is not encrypted. The likeliest comes first."""
    found = []
    for interface in sorted(QNetworkInterface.allInterfaces(), key=_rank):
        if interface.flags() & Flag.IsRunning and not interface.flags() & Flag.IsLoopBack:
            for ip in (entry.ip() for entry in interface.addressEntries()):
                if ip.protocol() == QAbstractSocket.NetworkLayerProtocol.IPv4Protocol and ip.isPrivateUse():
                    found.append(Address(ip.toString(), interface.humanReadableName()))
    return found


def one_address(host: str) -> IPv4Address | IPv6Address:
    """A name is not looked up, and the addresses that mean "every network" are refused."""
    try:
        address = ip_address("127.0.0.1" if host == "localhost" else host)
    except ValueError:
        raise InputError(f'"{host}" is not an IP address. Give the one that this computer has at home.') from None
    if (getattr(address, "ipv4_mapped", None) or address).is_unspecified:
        raise InputError(f"{host} would listen on every network. Give the one address that your phone can reach.")
    return address


def _rank(interface: QNetworkInterface) -> tuple[bool, bool]:
    is_virtual = interface.type() == Kind.Virtual or interface.humanReadableName().lower().startswith(VIRTUAL)
    return is_virtual, interface.type() != Kind.Wifi
