<?xml version="1.0" encoding="utf-8"?>
<labels xmlns="http://mulan.sourceforge.net/labels">
  <label name="same"></label>
  <label name="high"></label>
  <label name="wordy"></label>
</labels>
