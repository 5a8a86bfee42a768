<?xml version="1.0" encoding="utf-8"?>
<test-run id="0" testcasecount="3" total="3" result="Failed" failed="0" start-time="2026-03-01 10:00:00Z" duration="0.25">
  <filter />
  <test-suite type="TestFixture" name="CartTests" fullname="Shop.CartTests" result="Failed" label="Error" site="TearDown">
    <properties><property name="Category" value="fast" /></properties>
    <test-case name="Adds(1.5)" fullname="Shop.CartTests.Adds(1.5)" classname="Shop.CartTests" result="Passed" />
    <test-case name="Later" fullname="Shop.CartTests.Later" classname="Shop.CartTests" result="Skipped" label="Ignored">
      <reason><message><![CDATA[not now]]></message></reason>
    </test-case>
    <failure><message><![CDATA[no database]]></message></failure>
    <test-case name="Taxes" fullname="Shop.CartTests.Taxes" classname="Shop.CartTests" result="Passed" />
  </test-suite>
</test-run>
