import logging

from models.device_choice import chosen_device, use_device


def test_the_device_is_kept_for_the_next_start(open_window):
    commands = open_window().window.commands
    assert commands["device-auto"].isChecked()
    commands["device-cpu"].trigger()
    assert chosen_device() == "cpu" and not commands["device-auto"].isChecked()
    use_device("auto")
    assert open_window().window.commands["device-cpu"].isChecked()
    use_device("cuda")  # as --device does
    open_window()
    assert chosen_device() == "cuda"


def test_a_gpu_that_was_given_up_is_told(newcomer):
    logging.getLogger("jigsight").warning("The GPU ran out of memory.")
    assert newcomer.window.notices.texts == ["The GPU ran out of memory."]
