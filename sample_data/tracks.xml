<?xml version="1.0" encoding="utf-8"?>
<labels xmlns="http://mulan.sourceforge.net/labels">
  <label name="dance"></label>
  <label name="party"></label>
  <label name="rock"></label>
  <label name="calm"></label>
  <label name="sad"></label>
  <label name="jazz"></label>
</labels>
