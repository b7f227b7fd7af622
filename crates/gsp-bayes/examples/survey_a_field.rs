//! Surveys a field of 1600 plots five at a time, until the expected error is small enough.

use gsp_bayes::{Campaign, Error, Options, Points};

fn main() -> Result<(), Error> {
    let plots: Vec<[f64; 2]> = (0..1600).map(|k| [k % 40, k / 40].map(f64::from)).collect();
    let measure = |node: usize| 6.5 + (plots[node][0] / 9.0).sin() * (plots[node][1] / 13.0).cos();

    let mut campaign = Campaign::on_points(&Points::planar(&plots)?, Options::default())?;
    loop {
        let proposal = campaign.propose(5)?;
        println!("{:3} readings: expected error {:.3}", campaign.len(), proposal.expected_error);
        if proposal.expected_error < 0.05 {
            break;
        }
        for pick in proposal.picks {
            campaign.tell(pick.node, measure(pick.node))?;
        }
    }
    let (lower, upper) = campaign.estimate()?.interval(0);
    println!("the corner plot is between {lower:.2} and {upper:.2}; truly {:.2}", measure(0));
    Ok(())
}
