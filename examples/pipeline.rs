//! Four steps that hand files to one another, each ended by a marker in a streamed reply.

use prompt_runtime::MarkerDetector;

mod prompts {
    prompt_runtime::prompts!("prompts/pipeline");
}

fn main() -> Result<(), prompt_runtime::Error> {
    let artifacts = [("input_artifact", "result.json"), ("output_artifact", "notes.md")];
    // The last step has no file of its own, so the fallback serves.
    for id in ["cleanup", "research", "planning", "implementation", "release_notes"] {
        println!("--- {id}\n{}\n", prompts::catalog().render_or_fallback(id, "Release notes", artifacts)?);

        let mut detector = MarkerDetector::new(prompts::COMPLETION_MARKER);
        let chunks = ["The file is written. <prom", "ise>COMPLETE</pr", "omise>"];
        let last = chunks.iter().position(|chunk| detector.push(chunk));
        println!("(marker found in chunk {last:?})\n");
    }
    Ok(())
}
