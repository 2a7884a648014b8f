<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-jigsight">
    <comment>Jigsight project</comment>
    <glob pattern="*.jigsight"/>
  </mime-type>
</mime-info>
