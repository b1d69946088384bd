"""All that only the stored models of earlier releases need."""
