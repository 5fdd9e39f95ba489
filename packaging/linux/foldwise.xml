<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-foldwise-project">
    <comment>Foldwise project</comment>
    <icon name="foldwise"/>
    <glob pattern="*.foldwise"/>
  </mime-type>
</mime-info>
