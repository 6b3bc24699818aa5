<?xml version="1.0" ?>
<benchmark>
  <entries>
    <entry category="Lighthouse" eid="Id1" size="3">
      <modifiedtripleset>
        <mtriple>Gull_Rock_Light | height_(in_metres) | 31.0</mtriple>
        <mtriple>Gull_Rock | partOf | &quot;Outer Skerries, North&quot;</mtriple>
        <mtriple>Gull_Rock_Light | location | Gull_Rock</mtriple>
      </modifiedtripleset>
      <lex comment="good" lid="Id1">
        <sortedtripleset>
          <sentence ID="1">
            <striple>Gull_Rock_Light | height_(in_metres) | 31.0</striple>
            <striple>Gull_Rock_Light | location | Gull_Rock</striple>
          </sentence>
          <sentence ID="2">
            <striple>Gull_Rock | partOf | &quot;Outer Skerries, North&quot;</striple>
          </sentence>
        </sortedtripleset>
      </lex>
      <lex comment="good" lid="Id2">
        <sortedtripleset>
          <sentence ID="1">
            <striple>Gull_Rock_Light | location | Gull_Rock</striple>
            <striple>Gull_Rock | partOf | &quot;Outer Skerries, North&quot;</striple>
            <striple>Gull_Rock_Light | height_(in_metres) | 31.0</striple>
          </sentence>
        </sortedtripleset>
      </lex>
      <lex comment="good" lid="Id3">
        <sortedtripleset>
          <sentence ID="1">
            <striple>Gull_Rock_Light | location | Gull_Rock</striple>
          </sentence>
        </sortedtripleset>
      </lex>
      <lex comment="toFix" lid="Id4">
        <sortedtripleset/>
      </lex>
    </entry>
  </entries>
</benchmark>
