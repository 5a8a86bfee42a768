<?xml version="1.0" encoding="utf-8"?>
<assemblies timestamp="03/01/2026 10:00:00">
  <assembly name="Shop.Tests.dll" total="3" passed="2" failed="0" errors="1" skipped="1" time="0.25">
    <errors><error type="test-class-cleanup" name="Shop.CartTests"><failure><message><![CDATA[no database]]></message></failure></error></errors>
    <collection name="Cart" total="3">
      <test name="Shop.CartTests.Adds(price: 1.5)" type="Shop.CartTests" method="Adds" result="Pass" />
      <test name="Shop.CartTests.Later" type="Shop.CartTests" method="Later" result="Skip"><reason><![CDATA[not now]]></reason></test>
      <test name="Shop.CartTests.Taxes" type="Shop.CartTests" method="Taxes" result="Pass" />
    </collection>
  </assembly>
</assemblies>
