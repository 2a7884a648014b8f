from types import SimpleNamespace

import cv2
import pytest
from PySide6.QtNetwork import QHostAddress

from app.phone import addresses
from app.phone.addresses import Flag, Kind, home_addresses, one_address
from pipeline.errors import InputError
from tests.app.window.person import pixels


def test_it_is_off_until_asked_for_and_then_shows_a_code_that_scans(person):
    assert person.window.phone is None
    person.push("Use my phone")
    dialog, command = person.window.phone, person.window.commands["phone"]
    assert dialog.isVisible() and dialog.server is None and not command.isChecked()
    person.push("Turn On", dialog)
    person.wait()
    assert dialog.address.text().startswith("http://127.0.0.1:")
    assert cv2.QRCodeDetectorAruco().detectAndDecode(pixels(dialog).copy())[0] == dialog.address.text()
    person.push("Close", dialog)
    assert command.isChecked()


def test_it_says_when_the_phone_has_come(person, holder):
    holder.sees("No photos yet")
    assert "is connected" in person.window.phone.status.text()
    person.window.phone.stop()
    holder.sees("cannot be reached")


def test_with_no_network_it_says_so(person, monkeypatch):
    monkeypatch.setattr(addresses, "home_addresses", list)
    person.press("Ctrl+Shift+M")
    person.push("Turn On", person.window.phone)
    assert person.window.phone.server is None
    assert "no home network" in person.window.phone.problem.text()


def test_only_home_networks_are_offered_and_wifi_first(monkeypatch):
    def interface(name, kind, *hosts, flags=Flag.IsRunning):
        entries = [SimpleNamespace(ip=lambda host=host: QHostAddress(host)) for host in hosts]
        facts = {"humanReadableName": name, "type": kind, "flags": flags, "addressEntries": entries}
        return SimpleNamespace(**{key: lambda value=value: value for key, value in facts.items()})

    listed = [
        interface("lo", Kind.Loopback, "127.0.0.1", flags=Flag.IsRunning | Flag.IsLoopBack),
        interface("docker0", Kind.Ethernet, "172.17.0.1"),
        interface("eth0", Kind.Ethernet, "8.0.0.1", "10.0.0.4"),
        interface("eth1", Kind.Ethernet, "10.0.1.4", flags=Flag.IsUp),
        interface("wlan0", Kind.Wifi, "fd00::1", "192.168.1.20"),
    ]
    monkeypatch.setattr(addresses, "QNetworkInterface", SimpleNamespace(allInterfaces=lambda: listed))
    assert [each.host for each in home_addresses()] == ["192.168.1.20", "10.0.0.4", "172.17.0.1"]


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "::ffff:0.0.0.0", "", "0", "computer.example"])
def test_only_one_literal_address_will_do(host):
    with pytest.raises(InputError):
        one_address(host)
