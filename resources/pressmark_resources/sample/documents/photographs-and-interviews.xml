<?xml version="1.0" encoding="UTF-8"?>
<!-- Photographs and recorded interviews, as an OAI-PMH harvest of Dublin Core.
     Part of Pressmark's sample collection: model-written and model-labelled. Lennmouth is a fictional town. -->
<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/" xmlns:oai_dc="http://www.openarchives.org/OAI/2.0/oai_dc/"
         xmlns:dc="http://purl.org/dc/elements/1.1/">
<ListRecords>
  <record>
    <header><identifier>oai:example.org:ph-1</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Building the Lenn viaduct</dc:title>
      <dc:description>An engraving of navvies at work on the eleven arches that carry the railway over the valley. A
        contractor's engine and wagons stand on temporary track on the embankment.</dc:description>
      <dc:subject>Railways</dc:subject>
      <dc:date>1847</dc:date>
      <dc:identifier>Shelfmark: PH/1</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-2</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Nave of St Bride's, looking east</dc:title>
      <dc:description>Shows the Norman font, the carved pulpit and the chancel screen of the parish church, with the altar
        dressed for Easter.</dc:description>
      <dc:subject>Churches and chapels</dc:subject>
      <dc:date>1880</dc:date>
      <dc:identifier>Shelfmark: PH/2</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-3</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Station staff on the down platform</dc:title>
      <dc:description>The stationmaster, booking clerks, porters and a guard pose beside a tank locomotive. The signal box
        and footbridge appear at the right.</dc:description>
      <dc:subject>Railways</dc:subject>
      <dc:date>1889</dc:date>
      <dc:identifier>Shelfmark: PH/3</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-4</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Sailing ships at the North Quay</dc:title>
      <dc:description>Schooners and a brig lie two deep while dockers carry timber ashore. The custom house and a steam
        crane stand at the head of the harbour.</dc:description>
      <dc:subject>Harbour and shipping</dc:subject>
      <dc:date>1892</dc:date>
      <dc:identifier>Shelfmark: PH/4</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-5</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>The volunteer fire brigade</dc:title>
      <dc:description>Firemen in brass helmets sit on the horse-drawn steam engine outside the fire station, with hoses and
        ladders laid out for inspection.</dc:description>
      <dc:subject>Fires</dc:subject>
      <dc:date>1894</dc:date>
      <dc:identifier>Shelfmark: PH/5</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-6</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Drays in the brewery yard</dc:title>
      <dc:description>Three pairs of shire horses stand harnessed to drays loaded with barrels of ale for the country inns.
        The brewhouse tower and the cooperage are behind.</dc:description>
      <dc:subject>Brewing and malting</dc:subject>
      <dc:date>1895</dc:date>
      <dc:identifier>Shelfmark: PH/6</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-7</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Saturday in Market Place</dc:title>
      <dc:description>Canvas stalls selling crockery, butter and boots surround the market cross. Shoppers with baskets
        crowd in front of the ironmonger's shop.</dc:description>
      <dc:subject>Markets and shops</dc:subject>
      <dc:date>1896</dc:date>
      <dc:identifier>Shelfmark: PH/7</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-8</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Gang at the face, Delph Quarry</dc:title>
      <dc:description>Quarrymen pose with picks, wedges and crowbars on a bed of sandstone. A hand crane holds a newly split
        block above them.</dc:description>
      <dc:subject>Quarrying</dc:subject>
      <dc:date>1898</dc:date>
      <dc:identifier>Shelfmark: PH/8</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-9</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Herring girls at the troughs</dc:title>
      <dc:description>Women with bound fingers gut the morning's catch and pack the fish in salt. The masts of the drifters
        rise behind the curing yard.</dc:description>
      <dc:subject>Fishing</dc:subject>
      <dc:date>1900</dc:date>
      <dc:identifier>Shelfmark: PH/9</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-10</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Mule spinning room, Bankside Mill</dc:title>
      <dc:description>Spinners and barefoot piecers stand between two rows of frames, with bobbins of yarn stacked in skips.
        The belts that drove the machinery from the mill engine are visible overhead.</dc:description>
      <dc:subject>Textile mills</dc:subject>
      <dc:date>1902</dc:date>
      <dc:identifier>Shelfmark: PH/10</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-11</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Low Street under water</dc:title>
      <dc:description>Residents are ferried past their front doors on a raft during the October flood. The river has reached
        the tops of the railings.</dc:description>
      <dc:subject>Floods and storms</dc:subject>
      <dc:date>1903</dc:date>
      <dc:identifier>Shelfmark: PH/11</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-12</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Horse-drawn barge at Top Lock</dc:title>
      <dc:description>The lock-keeper winds a paddle while a boatman leans on the gate. The horse feeds from a tin on the
        canal towpath.</dc:description>
      <dc:subject>Canals</dc:subject>
      <dc:date>1904</dc:date>
      <dc:identifier>Shelfmark: PH/12</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-13</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Threshing day at Grange Farm</dc:title>
      <dc:description>A steam engine drives the threshing drum in the stackyard while labourers fork sheaves of wheat from
        the rick. Sacks of grain stand by the barn door.</dc:description>
      <dc:subject>Farming</dc:subject>
      <dc:date>1905</dc:date>
      <dc:identifier>Shelfmark: PH/13</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-14</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Infants' class, Mount Street School</dc:title>
      <dc:description>Fifty children sit at tiered desks with their slates, arms folded. The teacher stands by a blackboard
        with the day's arithmetic lesson.</dc:description>
      <dc:subject>Schools</dc:subject>
      <dc:date>1907</dc:date>
      <dc:identifier>Shelfmark: PH/14</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-15</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Lennmouth Rovers with the county cup</dc:title>
      <dc:description>The football team in striped jerseys, with their trainer and the club committee. The captain holds the
        ball and the goalkeeper the trophy.</dc:description>
      <dc:subject>Sport</dc:subject>
      <dc:date>1909</dc:date>
      <dc:identifier>Shelfmark: PH/15</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-16</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Lighthouse and pier head</dc:title>
      <dc:description>A paddle tug tows a cargo vessel past the breakwater towards the dock, with the pilot cutter
        following. Hand-tinted postcard.</dc:description>
      <dc:subject>Harbour and shipping</dc:subject>
      <dc:date>1909</dc:date>
      <dc:identifier>Shelfmark: PH/16</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-17</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>The aqueduct from the towpath</dc:title>
      <dc:description>A loaded barge crosses the iron trough that carries the navigation above the road. The boatman steers
        while a boy leads the horse towards the next lock.</dc:description>
      <dc:date>1910</dc:date>
      <dc:identifier>Shelfmark: PH/17</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-18</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Women's ward at the infirmary</dc:title>
      <dc:description>Patients lie in two rows of iron beds. The matron, a house surgeon and nurses in starched caps stand
        by the stove.</dc:description>
      <dc:subject>Health and hospitals</dc:subject>
      <dc:date>1910</dc:date>
      <dc:identifier>Shelfmark: PH/18</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-19</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>The Silver Band at the bandstand</dc:title>
      <dc:description>Bandsmen in braided uniforms hold cornets, trombones and a bass drum before a concert in the park. The
        conductor sits in the middle.</dc:description>
      <dc:subject>Music and theatre</dc:subject>
      <dc:date>1911</dc:date>
      <dc:identifier>Shelfmark: PH/19</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-20</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Mending nets on the Staithe</dc:title>
      <dc:description>Two old fishermen in knitted jerseys repair a herring net. Crab and lobster pots are piled against an
        upturned boat.</dc:description>
      <dc:subject>Fishing</dc:subject>
      <dc:date>1912</dc:date>
      <dc:identifier>Shelfmark: PH/20</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-21</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Whit Sunday procession</dc:title>
      <dc:description>The congregations of church and chapel walk behind their banners, led by the vicar, the curate and the
        Methodist minister, to an open-air service.</dc:description>
      <dc:subject>Churches and chapels</dc:subject>
      <dc:date>1913</dc:date>
      <dc:identifier>Shelfmark: PH/21</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-22</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>The battalion leaves for the front</dc:title>
      <dc:description>Soldiers of the county regiment march out of the drill hall with rifles and packs, watched by their
        families. Many were killed in the trenches in the second summer of the war.</dc:description>
      <dc:subject>Wartime</dc:subject>
      <dc:date>1915</dc:date>
      <dc:identifier>Shelfmark: PH/22</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-23</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Narrowboats moored in the basin</dc:title>
      <dc:description>A boatwoman and her children sit on a cabin painted with roses and castles. Coal is being shovelled on
        to the wharf beside the canal company's warehouse.</dc:description>
      <dc:subject>Canals</dc:subject>
      <dc:date>1919</dc:date>
      <dc:identifier>Shelfmark: PH/23</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-24</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Lime kilns below Scar Top</dc:title>
      <dc:description>Tubs of broken limestone come down the incline from the quarry to the tops of three kilns. Heaps of
        spoil fill the foreground.</dc:description>
      <dc:subject>Quarrying</dc:subject>
      <dc:date>1922</dc:date>
      <dc:identifier>Shelfmark: PH/24</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-25</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Staff outside the Co-operative store</dc:title>
      <dc:description>Assistants in long aprons and a delivery boy with his bicycle stand before a shop window stacked with
        tea and tinned goods, every price ticketed.</dc:description>
      <dc:subject>Markets and shops</dc:subject>
      <dc:date>1924</dc:date>
      <dc:identifier>Shelfmark: PH/25</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-26</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Cast of the operatic society</dc:title>
      <dc:description>Singers and chorus in costume on the stage of the Theatre Royal, in front of painted scenery, after
        the last performance of their spring opera.</dc:description>
      <dc:subject>Music and theatre</dc:subject>
      <dc:date>1926</dc:date>
      <dc:identifier>Shelfmark: PH/26</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-27</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Haymaking in Long Meadow</dc:title>
      <dc:description>The farmer's family and hired men rake hay into rows and load a wagon drawn by two horses. Dairy
        cattle graze in the next field.</dc:description>
      <dc:subject>Farming</dc:subject>
      <dc:date>1926</dc:date>
      <dc:identifier>Shelfmark: PH/27</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-28</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Cricket on the Town Ground</dc:title>
      <dc:description>A batsman leaves the wicket during a league match. Spectators sit in front of the club pavilion, and
        the scoreboard shows ninety runs for four.</dc:description>
      <dc:subject>Sport</dc:subject>
      <dc:date>1927</dc:date>
      <dc:identifier>Shelfmark: PH/28</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-29</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Wool sorters at their benches</dc:title>
      <dc:description>Five men in checked aprons grade fleeces under the north windows of the mill warehouse. Bales wait
        behind them to go for scouring, combing and spinning.</dc:description>
      <dc:subject>Textile mills</dc:subject>
      <dc:date>1928</dc:date>
      <dc:identifier>Shelfmark: PH/29</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-30</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>New bells before hanging</dc:title>
      <dc:description>Eight bells stand on the churchyard path below the tower, waiting to be blessed by the bishop. The
        vicar and churchwardens are in the porch.</dc:description>
      <dc:date>1929</dc:date>
      <dc:identifier>Shelfmark: PH/30</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-31</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Turning the barley at Quay Maltings</dc:title>
      <dc:description>Maltsters with wooden shovels turn steeped grain on the malting floor. After ten days it was dried in
        the kiln and sent in sacks to the brewery.</dc:description>
      <dc:subject>Brewing and malting</dc:subject>
      <dc:date>1931</dc:date>
      <dc:identifier>Shelfmark: PH/31</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-32</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Verandah of the sanatorium</dc:title>
      <dc:description>Tuberculosis patients rest in beds wheeled into the open air while a nurse takes temperatures. The
        isolation hospital for fever cases is beyond the trees.</dc:description>
      <dc:subject>Health and hospitals</dc:subject>
      <dc:date>1932</dc:date>
      <dc:identifier>Shelfmark: PH/32</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-33</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Baiting the long lines</dc:title>
      <dc:description>A fisherman's wife sits at her door opening mussels for bait. Each line had a thousand hooks, and the
        boats took them out before dawn for haddock and cod.</dc:description>
      <dc:date>1933</dc:date>
      <dc:identifier>Shelfmark: PH/33</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-34</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Ruins of the town hall</dc:title>
      <dc:description>Smoke still rises from the gutted building on the morning after the fire. Firemen play a hose on the
        charred roof timbers.</dc:description>
      <dc:subject>Fires</dc:subject>
      <dc:date>1934</dc:date>
      <dc:identifier>Shelfmark: PH/34</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-35</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Cookery lesson at the girls' school</dc:title>
      <dc:description>Pupils in caps and aprons roll pastry in a classroom fitted with a range, while the mistress marks
        their exercise books.</dc:description>
      <dc:subject>Schools</dc:subject>
      <dc:date>1935</dc:date>
      <dc:identifier>Shelfmark: PH/35</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-36</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Inside the dyehouse</dc:title>
      <dc:description>Lengths of worsted cloth are drawn through steaming vats while a dyer compares the shade with a hank
        of yarn. Taken for the mill's centenary brochure.</dc:description>
      <dc:date>1936</dc:date>
      <dc:identifier>Shelfmark: PH/36</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-37</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Sheep shearing at High Intake</dc:title>
      <dc:description>A shepherd and two neighbours clip the flock with hand shears outside the barn. The ewes and lambs
        wait in a pen of hurdles, watched by the farm dog.</dc:description>
      <dc:date>1938</dc:date>
      <dc:identifier>Shelfmark: PH/37</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-38</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>The first X-ray room</dc:title>
      <dc:description>A doctor and a nursing sister position a patient under apparatus bought for the hospital by public
        subscription.</dc:description>
      <dc:date>1938</dc:date>
      <dc:identifier>Shelfmark: PH/38</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-39</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Bomb damage in Albion Terrace</dc:title>
      <dc:description>Wardens and Home Guard men search the rubble after an air raid. A steel shelter stands unharmed in a
        back garden.</dc:description>
      <dc:subject>Wartime</dc:subject>
      <dc:date>1941</dc:date>
      <dc:identifier>Shelfmark: PH/39</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-40</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Home Guard on parade</dc:title>
      <dc:description>A platoon in uniform presents rifles for inspection by an army officer. Several men wear medals from
        the previous war, and a pillbox is visible behind.</dc:description>
      <dc:date>1942</dc:date>
      <dc:identifier>Shelfmark: PH/40</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-41</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Drilling shot holes</dc:title>
      <dc:description>Two men roped to a ledge bore into the rock with a compressed-air drill before blasting. The stone
        crusher can be seen on the quarry floor far below.</dc:description>
      <dc:date>1947</dc:date>
      <dc:identifier>Shelfmark: PH/41</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-42</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Unloading grain from a steamer</dc:title>
      <dc:description>Cranes swing cargo from the ship's hold to a transit shed on the quay. Dockers with hooks and barrows
        wait alongside the vessel.</dc:description>
      <dc:date>1949</dc:date>
      <dc:identifier>Shelfmark: PH/42</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-43</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Dress rehearsal</dc:title>
      <dc:description>Amateur actors run through the second act of a comedy while the producer watches from the stalls. A
        stagehand holds back the curtain, and the play's prompter sits in the wings.</dc:description>
      <dc:date>1950</dc:date>
      <dc:identifier>Shelfmark: PH/43</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-44</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Morning break</dc:title>
      <dc:description>Children skip and play marbles in the playground at Mount Street. A teacher holds the handbell, and
        crates of milk for the pupils stand by the classroom door.</dc:description>
      <dc:date>1951</dc:date>
      <dc:identifier>Shelfmark: PH/44</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-45</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Skimming the yeast</dc:title>
      <dc:description>A man in a white coat leans over an open fermenting vessel to take the head off a brew of bitter.
        Pockets of hops and a row of empty casks are on the left.</dc:description>
      <dc:date>1952</dc:date>
      <dc:identifier>Shelfmark: PH/45</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-46</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Finish of the mile</dc:title>
      <dc:description>Runners race for the tape at the athletic club's annual sports. The winner, the county champion, broke
        the record for the ground.</dc:description>
      <dc:date>1953</dc:date>
      <dc:identifier>Shelfmark: PH/46</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-47</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>The morning after the surge</dc:title>
      <dc:description>Wrecked bungalows lie behind a gap torn in the sea wall by the storm. Flood water stretches inland,
        and volunteers pass sandbags along the bank.</dc:description>
      <dc:subject>Floods and storms</dc:subject>
      <dc:date>1953</dc:date>
      <dc:identifier>Shelfmark: PH/47</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-48</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>A draper's window in sale week</dc:title>
      <dc:description>Hats, gloves and stockings are marked at half price. A queue of customers stretches past the
        neighbouring shops in the High Street.</dc:description>
      <dc:date>1955</dc:date>
      <dc:identifier>Shelfmark: PH/48</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-49</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Inside the signal box</dc:title>
      <dc:description>The signalman pulls a lever for an approaching goods train. Through the window are the level crossing
        gates and the track curving towards the tunnel.</dc:description>
      <dc:date>1957</dc:date>
      <dc:identifier>Shelfmark: PH/49</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-50</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Timber yard ablaze</dc:title>
      <dc:description>Flames light up the night sky as crews direct hoses from a turntable ladder. Eight engines attended
        the fire, which burned for two days.</dc:description>
      <dc:date>1966</dc:date>
      <dc:identifier>Shelfmark: PH/50</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:ph-51</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>High-water marks on the bridge</dc:title>
      <dc:description>A man points to the level that the river reached after the spring rains, a hand's breadth below the
        mark cut for the great flood. Sandbags still line the bank.</dc:description>
      <dc:date>1968</dc:date>
      <dc:identifier>Shelfmark: PH/51</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:oh-1</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Interview with a trawler skipper</dc:title>
      <dc:description>He speaks of going to sea as a cook at fifteen, finding the cod grounds without instruments, hauling
        the trawl in winter, and how the catch was shared among the crew. Cassette, 71 minutes.</dc:description>
      <dc:subject>Fishing</dc:subject>
      <dc:date>1983</dc:date>
      <dc:identifier>Shelfmark: OH/1</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:oh-2</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Interview with a lock-keeper's daughter</dc:title>
      <dc:description>She grew up in the cottage by the flight of locks and recalls barges passing at night, the boat
        people's horses, collecting tolls, and learning to swim in the canal. Cassette, 39 minutes.</dc:description>
      <dc:subject>Canals</dc:subject>
      <dc:date>1984</dc:date>
      <dc:identifier>Shelfmark: OH/2</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:oh-3</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Interview with a retired weaver</dc:title>
      <dc:description>She recalls starting in the weaving shed at fourteen, learning to lip-read above the noise of the
        looms, threading the shuttle, and being fined for faults in the cloth. Cassette, 48 minutes.</dc:description>
      <dc:subject>Textile mills</dc:subject>
      <dc:date>1984</dc:date>
      <dc:identifier>Shelfmark: OH/3</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:oh-4</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Interview with a stone dresser</dc:title>
      <dc:description>He talks about cutting setts and kerbs from sandstone blocks in the quarry sheds, the dust, and the
        lung disease for which he and many workmates were treated at the chest clinic. Cassette, 40 minutes.</dc:description>
      <dc:subject>Quarrying</dc:subject>
      <dc:subject>Health and hospitals</dc:subject>
      <dc:date>1985</dc:date>
      <dc:identifier>Shelfmark: OH/4</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:oh-5</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Interview with a verger and bell-ringer</dc:title>
      <dc:description>He recalls five vicars, ringing for weddings and Sunday services, digging graves in the churchyard,
        and the bishop's visits to the parish for confirmation. Cassette, 47 minutes.</dc:description>
      <dc:subject>Churches and chapels</dc:subject>
      <dc:date>1985</dc:date>
      <dc:identifier>Shelfmark: OH/5</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:oh-6</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Interview with a former land girl</dc:title>
      <dc:description>She was sent to Grange Farm in the second year of the war and remembers milking cows by hand, lifting
        potatoes beside prisoners of war, and ploughing old pasture with the first tractor. Cassette, 62
        minutes.</dc:description>
      <dc:subject>Farming</dc:subject>
      <dc:subject>Wartime</dc:subject>
      <dc:date>1986</dc:date>
      <dc:identifier>Shelfmark: OH/6</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:oh-7</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Interview with a harbour pilot</dc:title>
      <dc:description>He explains how he boarded ships off the bar, brought them up the channel by the buoys and the
        lighthouse, and berthed them at the quay in a cross wind. Cassette, 58 minutes.</dc:description>
      <dc:subject>Harbour and shipping</dc:subject>
      <dc:date>1986</dc:date>
      <dc:identifier>Shelfmark: OH/7</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:oh-8</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Interview with a district nurse and midwife</dc:title>
      <dc:description>She describes training at the infirmary, cycling to home births, nursing diphtheria patients, and what
        a doctor's visit cost before the health service. Cassette, 64 minutes.</dc:description>
      <dc:subject>Health and hospitals</dc:subject>
      <dc:date>1987</dc:date>
      <dc:identifier>Shelfmark: OH/8</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:oh-9</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Interview with a former cooper</dc:title>
      <dc:description>He describes his apprenticeship at the Anchor Brewery, shaping oak staves for casks, the daily
        allowance of beer, and the arrival of metal kegs. Cassette, 55 minutes.</dc:description>
      <dc:subject>Brewing and malting</dc:subject>
      <dc:date>1987</dc:date>
      <dc:identifier>Shelfmark: OH/9</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:oh-10</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Interview with a High Street grocer</dc:title>
      <dc:description>She remembers serving behind the counter of the family shop, weighing out sugar and butter, giving
        customers credit until pay day, and the rush on market days. Cassette, 44 minutes.</dc:description>
      <dc:subject>Markets and shops</dc:subject>
      <dc:date>1988</dc:date>
      <dc:identifier>Shelfmark: OH/10</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:oh-11</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Interview with a theatre pianist</dc:title>
      <dc:description>She remembers playing music for variety acts and silent films, rehearsals with touring actors, rowdy
        audiences in the gallery, and accompanying the choir at concerts. Cassette, 57 minutes.</dc:description>
      <dc:subject>Music and theatre</dc:subject>
      <dc:date>1988</dc:date>
      <dc:identifier>Shelfmark: OH/11</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:oh-12</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Interview with a retained fireman</dc:title>
      <dc:description>He describes running to the station at the alarm, chimney and rick fires, early breathing apparatus,
        and the worst blaze that his brigade attended. Cassette, 53 minutes.</dc:description>
      <dc:subject>Fires</dc:subject>
      <dc:date>1989</dc:date>
      <dc:identifier>Shelfmark: OH/12</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:oh-13</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Interview with an engine driver</dc:title>
      <dc:description>He describes rising from cleaner to fireman at the locomotive shed, driving steam trains on the branch
        line, and taking the last diesel out of the station. Cassette, 66 minutes.</dc:description>
      <dc:subject>Railways</dc:subject>
      <dc:date>1989</dc:date>
      <dc:identifier>Shelfmark: OH/13</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:oh-14</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Interview with a retired headmistress</dc:title>
      <dc:description>She talks of teaching reading to classes of forty-eight, the cane, school dinners, visits by
        inspectors, and coaching pupils for the scholarship examination. Cassette, 52 minutes.</dc:description>
      <dc:subject>Schools</dc:subject>
      <dc:date>1990</dc:date>
      <dc:identifier>Shelfmark: OH/14</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:oh-15</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Interview with a club groundsman</dc:title>
      <dc:description>A former player, he talks about preparing the pitch for football and cricket, famous matches and cup
        ties, and the season when the team scored a hundred goals. Cassette, 50 minutes.</dc:description>
      <dc:subject>Sport</dc:subject>
      <dc:date>1991</dc:date>
      <dc:identifier>Shelfmark: OH/15</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:oh-16</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Interview with a wartime evacuee</dc:title>
      <dc:description>She remembers arriving with a gas mask and a label, her billet, the blackout and rationing, nights in
        the air raid shelter, and her father's return from the army. Cassette, 60 minutes.</dc:description>
      <dc:subject>Wartime</dc:subject>
      <dc:date>1992</dc:date>
      <dc:identifier>Shelfmark: OH/16</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
  <record>
    <header><identifier>oai:example.org:oh-17</identifier></header>
    <metadata><oai_dc:dc>
      <dc:title>Interview with a survivor of the 1953 flood</dc:title>
      <dc:description>He recalls the noise of the gale, the tide bursting through the door, a night on the roof waiting for
        rescue, and the mud and salt that the water left. Cassette, 45 minutes.</dc:description>
      <dc:subject>Floods and storms</dc:subject>
      <dc:date>1993</dc:date>
      <dc:identifier>Shelfmark: OH/17</dc:identifier>
    </oai_dc:dc></metadata>
  </record>
</ListRecords>
</OAI-PMH>
