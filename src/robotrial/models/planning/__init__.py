"""A vision-language model as a policy: it answers with a plan, which is scored and then carried out."""
