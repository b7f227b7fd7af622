//! Streams as loggers and agencies write them.

use super::*;

/// The frames as `time: values`, and the notes.
fn read(reader: &Reader, text: &str) -> Result<(String, Vec<String>), String> {
    with_file(text, |path| {
        let mut stream = reader.stream(path, sites().names())?;
        let mut frames = String::new();
        for frame in stream.by_ref() {
            let frame = frame?;
            frames += &format!(
                "{}: {:?} ",
                frame.time,
                Vec::from_iter(frame.readings.iter().map(|it| it.value))
            );
        }
        Ok((frames, stream.take_notes()))
    })
}

#[test]
fn other_columns_are_skipped_and_times_are_joined() {
    const TOA5: &str = r#""TOA5","Field","CR1000","1","1","CPU:a.CR1","1","Hourly"
"TIMESTAMP","RECORD","A","B"
"TS","RN","","Deg C"
"","","Avg","Avg""#;
    const HOBO: &str = r##""Plot Title: A"
"#","Date Time, GMT-05:00","Temp, °C (LGR S/N: 1)","B","End Of File (LGR S/N: 1)""##;
    let reader = renaming(&[("Temp, °C (LGR S/N: 1)", "A")]);
    for (head, row, skipped) in [
        ("time,A,B", "{date} {time},{a},{b}", ""),
        (",time,A,B", "7,{date} {time},{a},{b}", "number 1"),
        ("A,Remarks,B,time_utc", "{a},\"wet, windy\",{b},{date} {time}", "Remarks"),
        ("Date;Time;A;B", "{date};{time};{a};{b}", ""),
        ("#YY MM DD hh mm A B\n#yr mo dy hr mn degC degC", "2024 3 1 {hour} 0 {a} {b}", ""),
        ("year,month,day,hour,A,B", "2024,3,1,{hour},{a},{b}", ""),
        ("year,month,day,time,A,B", "2024,3,1,{time},{a},{b}", ""),
        ("date,hour,A,B", "{date},{hour}.0,{a},{b}", ""),
        ("timezone,yr,mo,dy,hr,A,B", "UTC,2024,3,1,{hour},{a},{b}", "timezone"),
        ("timestamp,year,month,A,B", "{date} {time},2024,3,{a},{b}", "month"),
        (
            "agency_cd\tdatetime\tA\tA_cd\tB\n5s\t20d\t14n\t10s\t14n",
            "USGS\t{date} {time}\t{a}\tP\t{b}",
            "A_cd",
        ),
        (TOA5, "\"{date} {time}\",0,{a},{b}", "RECORD"),
        (HOBO, "1,{date} {time},{a},{b},Logged", "End Of File"),
    ] {
        let frame = |[hour, a, b]: [&str; 3]| {
            let row = row.replace("{date}", "2024-03-01").replace("{time}", "0{hour}:00");
            row.replace("{hour}", hour).replace("{a}", a).replace("{b}", b) + "\n"
        };
        let text =
            format!("{head}\n{}", [["1", "NAN", "NAN"], ["2", "1.5", "2"]].map(frame).concat());
        let (frames, notes) = read(&reader, &text).unwrap();
        assert_eq!(frames, "2024-03-01 01:00: [] 2024-03-01 02:00: [1.5, 2.0] ", "{text}");
        if skipped.is_empty() { assert_eq!(notes, [""; 0]) } else { assert_noted(&notes, skipped) }
    }
}

#[test]
fn a_misspelt_id_is_pointed_out_and_a_stranger_is_skipped() {
    let network =
        nodes(&Reader::default(), "id,x,y\nBrest,0,0\n01001,1,1\nSt Malo,2,0\nRennes,3,3\n")
            .unwrap();
    let open = |name: &str| {
        let text = format!("time,Rennes,{name}\n");
        with_file(text, |path| Ok(gsp_io::Stream::open(path, network.names())?.take_notes()))
    };
    for (name, id) in [
        ("Brets", "Brest"),
        ("Bret", "Brest"),
        ("Brest_Avg", "Brest"),
        ("1001", "01001"),
        ("X01001", "01001"),
        ("St.Malo", "St Malo"),
    ] {
        assert_refused(open(name), &format!("the network has \"{id}\""));
    }
    for name in ["Paris", "Renne", "Rennes_flag"] {
        assert_noted(&open(name).unwrap(), name);
    }
}

#[test]
fn a_stream_of_no_nodes_is_refused_with_its_columns() {
    assert_refused(
        read(&Reader::default(), "time,wind,rain\n1,2,3\n"),
        "\"time\", \"wind\", \"rain\"",
    );
    assert_refused(
        read(&Reader::default(), "time,A\n1,<0.5\n"),
        "only a table of readings can hold limits",
    );
}

#[test]
fn readings_that_equal_numbered_ids_make_no_header() {
    let network = nodes(&Reader::default(), "x,y\n0,0\n1,1\n2,0\n").unwrap();
    let open = |text| with_file(text, |path| gsp_io::Stream::open(path, network.names()));
    assert_refused(open("date,X1,X2,X3\n2024-01-01,3,1,2\n2024-01-02,2,2,1\n"), "--rename X1=1");
    assert_refused(open("day,P,Q,R\nmon,3,1,2\ntue,2,2,1\n"), "no column is named for a node");
    assert_refused(open("millis,1,2,rssi,batt\n9,5,6,7,8\n"), "names the time column \"time\"");
    assert_refused(open("time,0,1,2\n1,5,6,7\n"), "unknown id \"0\"");
    assert_refused(open("time,0,1,2\n1,5,6,7\n"), "counts from 0 and the other from 1");
    assert_eq!(open("Date: 1 March\ntime 3 1 2 note\nmon 5 6 7\n").unwrap().nodes(), [2, 0, 1]);
    assert_eq!(open(",3,1,2\nmon,5,6,7\n").unwrap().nodes(), [2, 0, 1]);
}
