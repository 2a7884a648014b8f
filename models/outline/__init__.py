"""The U-Net that marks a piece and its corners."""
